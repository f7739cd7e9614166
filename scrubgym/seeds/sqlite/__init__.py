"""Clean data for the SQLite goals that need more than one plain table."""
