"""Damage to JSON documents, and how each kind is undone."""
