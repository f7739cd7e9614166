"""Aligns a database with the answer, with one module for each goal."""
