"""The JSON repair environment."""
