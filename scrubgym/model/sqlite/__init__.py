"""The three goals of a SQLite task, as an agent is told them."""
