"""Draws JSON repair tasks."""
