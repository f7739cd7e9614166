"""Converts between tables and SQLite files."""
