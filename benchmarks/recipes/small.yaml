# Small tasks, on which the pipeline's own costs weigh the most.
recipe: 1
name: small

tables:
  sales:
    rows: 40
    columns:
      sale_id: {type: id}
      buyer:   {type: text, fake: name}
      region:  {type: choice, values: [North, South, Central, Islands]}
      units:   {type: int, min: 1, max: 900, if_lost: median}
      day:     {type: date, min: 2024-01-01, max: 2025-12-31}

tasks:
  - name: sales
    corruptions:
      - {kind: whitespace, at: buyer, rate: 0.1}
      - {kind: letter_case, at: region, rate: 0.1}
      - {kind: blank, at: units, rate: 0.1}
      - {kind: date_format, at: day, rate: 0.1}

splits: {train: 0.8, test: 0.2}
