"""What makes a reconciliation hard. The other SQLite goals use the table corruptions."""
