"""The environment for tables."""
