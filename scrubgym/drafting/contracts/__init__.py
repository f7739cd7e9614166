"""Data contracts: reading those of other tools, taking their rules into a draft, and exporting."""
