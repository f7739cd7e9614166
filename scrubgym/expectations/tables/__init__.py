"""How a table is compared with its answer."""
