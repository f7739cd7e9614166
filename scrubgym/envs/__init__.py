"""The tasks as RL environments: reset, step, state."""
