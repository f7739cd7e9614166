"""The environment in which an agent works on a database, in SQL."""
