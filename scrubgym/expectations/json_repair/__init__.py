"""How a document is compared with its answer."""
