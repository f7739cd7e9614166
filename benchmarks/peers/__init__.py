"""The same work done by other libraries. They run in their own environment, without scrubgym."""
