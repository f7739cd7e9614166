"""One file for each kind of JSON corruption."""
