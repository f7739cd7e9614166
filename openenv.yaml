spec_version: 1
name: scrubgym
version: 0.2.0
type: space
runtime: fastapi
app: scrubgym.server:app
port: 7860
validation:
  # One step can take a table from mended (1) to wrecked (above -1), and `undo` takes it back.
  reward: {range: [-2.0, 2.0], floor_margin: 0.9}
  resources: {cpu: 2.0, memory_mb: 2048, disk_mb: 512, episode_timeout_s: 300.0}
  network: {mode: no-network}
  capabilities:
    verifier: {kind: reward_channel}
  types:
    tags: [data-cleaning]
