"""Writes a recipe from a user's data."""
