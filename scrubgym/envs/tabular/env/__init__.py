"""The environment in which an agent cleans a table by operations."""
