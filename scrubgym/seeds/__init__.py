"""Clean data, drawn from a recipe's rules or sampled from a user's files."""
