recipe: 1
name: json
description: Broken JSON documents from every built-in domain, at three difficulties.

tasks:
  - name: easy_syntax_fix
    env: json
    description: Syntax alone, such as trailing commas. The hint names each fault.
    difficulty: easy
    domains: all
    rows: [1, 2]
    columns: [3, 5]
    count: 100

  - name: medium_type_repair
    env: json
    description: Sound syntax, with wrong types, wrong keys and missing fields.
    difficulty: medium
    domains: all
    rows: [1, 3]
    columns: [4, 7]
    count: 100

  - name: hard_nested_reconstruction
    env: json
    description: Nested documents with faults of syntax and of content, stacked.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [6, 9]
    count: 100

splits: {train: 0.8, test: 0.2}
