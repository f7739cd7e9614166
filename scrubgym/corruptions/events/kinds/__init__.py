"""One file for each kind of incident."""
