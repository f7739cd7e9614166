"""Reading and writing bundles, and the outputs that agents hand in."""
