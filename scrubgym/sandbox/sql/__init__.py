"""Runs untrusted SQL and opens untrusted databases, in worker processes that can be killed."""
