"""A database, read in the sandbox and set beside its answer."""
