"""Each piece of work beside its peer, in one run. `make bench` runs them all."""
