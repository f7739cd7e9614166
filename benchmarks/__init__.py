"""Benchmarks that compare scrubgym with other libraries in one run. `make bench` runs them all."""
