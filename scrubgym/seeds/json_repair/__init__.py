"""Clean documents with their schemas."""
