"""The environment in which an agent hands in repaired JSON."""
