"""Drawing JSON repair tasks."""
