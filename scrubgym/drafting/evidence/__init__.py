"""Repairs of a really dirty table that its own rows are evidence for."""
