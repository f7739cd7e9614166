recipe: 1
name: employee-demo
description: One small task that is always the same, for trying things by hand.

tables:
  employees:
    rows: 30
    columns:
      employee_id: {type: id}
      name:        {type: text, fake: name}
      department:  {type: choice, values: [Engineering, Finance, Marketing, Sales]}
      age:         {type: int, min: 18, max: 67, distribution: normal, if_lost: median}
      salary:      {type: int, min: 30000, max: 180000, distribution: lognormal, if_lost: median}
      hired:       {type: date, min: 2010-01-01, max: 2025-12-31}

tasks:
  - name: employee_demo
    env: tabular
    description: One fixed task on an employee table.
    difficulty: easy
    count: 1
    random_seed: 1
    corruptions:
      - {kind: duplicate_row, rate: 0.1}
      - {kind: blank, at: age, rate: 0.1}
      - {kind: outlier, at: salary, rate: 0.07}
      - {kind: letter_case, at: department, rate: 0.1}
      - {kind: date_format, at: hired, rate: 0.13}
      - {kind: whitespace, at: name, rate: 0.1}
