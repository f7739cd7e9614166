"""The limits on a task's size."""

MIN_ROWS, MAX_ROWS = 10, 1_000_000
MAX_COLUMNS = 200
MAX_STEPS = 1000
MAX_LEVEL = 40
