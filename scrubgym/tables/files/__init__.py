"""Readers for the formats that users keep tables in."""
