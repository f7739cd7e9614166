recipe: 1
name: tabular
description: Dirty tables from every built-in domain, at three difficulties.

tasks:
  - name: task_1_basic_cleaning
    env: tabular
    description: Missing values and formats. The brief states every rule.
    aliases: [easy_001]
    difficulty: easy
    domains: all
    rows: [80, 140]
    columns: [7, 8]
    count: 100

  - name: task_2_advanced_cleaning
    env: tabular
    description: Outliers, types, duplicates and misspellings, among decoys.
    aliases: [medium_001]
    difficulty: medium
    domains: all
    rows: [140, 200]
    columns: [8, 10]
    count: 100

  - name: task_3_full_pipeline
    env: tabular
    description: Every kind of fault, stacked, with most rules unstated; then scale and encode.
    aliases: [hard_001]
    difficulty: hard
    domains: all
    rows: [180, 240]
    columns: [10, 12]
    count: 100

splits: {train: 0.8, test: 0.2}
