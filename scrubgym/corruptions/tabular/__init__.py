"""Damage to tables."""
