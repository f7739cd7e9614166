# Runs and events are kept in SQLite files in this folder, unless you add a `storage` block.
telemetry:
  enabled: false

concurrency:
  runs:
    # Queued runs go one at a time, since each uses every core. A command's run has no code
    # location, so it does not hold them up.
    max_concurrent_runs: -1
    tag_concurrency_limits: [{key: dagster/code_location, limit: 1}]
