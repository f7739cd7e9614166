"""The table model: columns, rules, operations, and reading users' files."""
