"""How a JSON document is corrupted, and how each corruption is repaired from its schema."""
