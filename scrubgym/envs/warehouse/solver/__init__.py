"""The reference solver. It knows every kind of incident, and sees only the public files."""
