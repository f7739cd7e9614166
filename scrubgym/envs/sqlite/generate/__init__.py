"""Draws SQLite tasks."""
