"""Draws table tasks."""
