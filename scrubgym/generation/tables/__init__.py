"""The steps of drawing a dirty table, which the tabular and SQLite families share."""
