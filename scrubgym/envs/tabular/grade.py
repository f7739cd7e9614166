"""Aligns a table with the answer. The SQLite family grades tables too, so the code is shared."""

from scrubgym.expectations.tables.alignment import align

__all__ = ["align"]
