recipe: 1
name: starter
description: The table, SQLite and JSON tasks, at three difficulties each.
include: [tabular, sqlite, json]
splits: {train: 0.8, test: 0.2}
