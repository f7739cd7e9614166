recipe: 1
name: easy

tasks:
  - {name: easy, difficulty: easy, domains: all, rows: [80, 140], columns: [7, 8]}
