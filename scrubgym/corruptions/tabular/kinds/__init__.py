"""One file for each corruption. The registry finds them all, so a new one needs no other edit."""
