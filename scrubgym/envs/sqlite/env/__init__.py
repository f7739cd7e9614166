"""The environment in which an agent runs SQL."""
