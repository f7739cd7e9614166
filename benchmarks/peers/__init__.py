"""Other libraries at the same work. They run in an environment of their own, without scrubgym."""
