"""Draws the tasks of the SQLite family: one file for each goal."""
