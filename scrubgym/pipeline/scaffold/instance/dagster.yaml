# Runs and events are kept in SQLite files in this folder, unless you add a `storage` block.
telemetry:
  enabled: false

concurrency:
  runs:
    max_concurrent_runs: 1  # Each run uses every core already.
