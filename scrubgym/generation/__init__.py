"""Plans, draws and certifies one task, for any family."""
