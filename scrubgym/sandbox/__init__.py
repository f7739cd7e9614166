"""Runs untrusted SQL and code, and opens untrusted databases, in processes that can be killed."""
