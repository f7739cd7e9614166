recipe: 1
name: starter
description: Every built-in task name.
include: [tabular, sqlite, json]
splits: {train: 0.8, test: 0.2}
