"""Strict JSON, JSON Schemas, and the shapes that a schema allows."""
