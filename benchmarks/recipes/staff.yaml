recipe: 1
name: staff

tables:
  staff:
    columns:
      staff_id: {type: id, pattern: 'E\d{8}'}
      name:     {type: text, fake: name}
      email:    {type: text, fake: email}
      city:     {type: text, fake: city}
      team:     {type: choice, values: [Design, Finance, Legal, Research, Sales], if_lost: mode}
      age:      {type: int, min: 18, max: 67, if_lost: median}
      salary:   {type: money, min: 20000, max: 150000, if_lost: median}
      hired:    {type: date, min: 2000-01-01, max: 2025-12-31}

tasks:
  - name: staff
    max_steps: 100
    corruptions:
      - {kind: whitespace, at: name}
      - {kind: letter_case, at: team}
      - {kind: blank, at: age}
      - {kind: number_format, at: salary}
      - {kind: outlier, at: age}
      - {kind: date_format, at: hired}
