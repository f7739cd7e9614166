recipe: 1
name: sqlite
description: Databases to clean, normalize and reconcile in SQL, from every built-in domain.

tasks:
  - name: easy_data_cleaning
    env: sqlite
    goal: clean
    description: One table with mixed date formats and stray whitespace.
    difficulty: easy
    domains: all
    rows: [200, 300]
    columns: [6, 8]
    count: 100

  - name: medium_schema_normalization
    env: sqlite
    goal: normalize
    description: Split an unevenly spelt table into two, with a foreign key.
    difficulty: medium
    domains: all
    rows: [200, 320]
    columns: [4, 6]
    count: 100

  - name: hard_complex_reconciliation
    env: sqlite
    goal: reconcile
    description: A view that reconciles invoices, payments and refunds by drawn business rules.
    difficulty: hard
    domains: all
    rows: [160, 240]
    count: 100

splits: {train: 0.8, test: 0.2}
