recipe: 1
name: demo
description: What `scrubgym demo` builds, which is `starter` and a small warehouse task.
include: [starter]

tasks:
  - name: warehouse_small
    env: warehouse
    businesses: all
    level: 1
    description: One loud incident in a few hundred rows.

splits: {train: 0.8, test: 0.2}
