recipe: 1
name: warehouse
description: Tables of events in which every cell looks right and the totals do not.

tasks:
  - name: warehouse_easy
    env: warehouse
    businesses: all
    level: 1
    description: One loud incident in a few hundred rows.
  - name: warehouse_medium
    env: warehouse
    businesses: all
    level: 4
    description: Eight incidents that overlap, and exact controls.
  - name: warehouse_hard
    env: warehouse
    businesses: all
    level: 13
    count: 10
    description: Faint incidents that crowd each other, and controls that are noisy and gappy.
  - name: warehouse_cleaner
    env: warehouse
    businesses: all
    goal: write_cleaner
    level: 5
    difficulty: hard
    count: 5
    description: Write a program that repairs exports which it has never seen.

splits: {train: 0.8, test: 0.2}
