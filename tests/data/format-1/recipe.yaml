recipe: 1
name: format-1
tasks:
  - {name: table_easy, difficulty: easy, domains: [staff], rows: 30, columns: 7, count: 1}
  - {name: table_hard, difficulty: hard, domains: [shop], rows: 80, count: 1}
  - {name: clean, env: sqlite, goal: clean, domains: [clinic], rows: 30, columns: 6, count: 1}
  - {name: normalize, env: sqlite, goal: normalize, domains: [staff], rows: 30, columns: 2, count: 1}
  - {name: reconcile, env: sqlite, goal: reconcile, rows: 60, count: 1}
  - {name: json_easy, env: json, difficulty: easy, domains: [shop], count: 1}
  - {name: json_hard, env: json, difficulty: hard, domains: [sensors], count: 1}
