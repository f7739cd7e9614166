"""How a table is corrupted, and how each corruption is repaired from public data."""
