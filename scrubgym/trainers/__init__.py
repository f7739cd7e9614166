"""Integrations with training frameworks. The modules `trl` and `inspect_ai` are public."""
