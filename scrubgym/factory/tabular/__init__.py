"""Drawing table tasks."""
