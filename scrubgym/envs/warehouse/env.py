"""The family has no actions of its own, so its tasks are played by code."""
