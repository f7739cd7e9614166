"""The project's words as types: rules, faults, tasks, actions and results."""
