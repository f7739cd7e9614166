"""The built-in families, one folder each. `generation.family.Family` lists what a folder holds."""
