recipe: 1
name: tiny
description: The shortest tasks of each family, for trying out a small model on a CPU.

tasks:
  - {name: table, env: tabular, difficulty: easy, domains: all, rows: 100, columns: 3, kinds: [whitespace], rate: 0.15, max_steps: 5, count: 10}
  - {name: database, env: sqlite, goal: clean, difficulty: easy, domains: all, rows: 100, columns: 3, kinds: [whitespace], rate: 0.15, max_steps: 5, count: 10}
  - {name: document, env: json, difficulty: easy, domains: all, rows: 1, columns: 3, count: 10}
