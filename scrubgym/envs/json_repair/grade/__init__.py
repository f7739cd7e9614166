"""Aligns a repaired document with the answer."""
