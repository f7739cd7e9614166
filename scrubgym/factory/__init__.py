"""Draws a task and certifies it, for a corpus or for an environment's next episode."""
