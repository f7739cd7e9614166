"""One function for each command.

Each imports its dependencies when called, to keep start-up fast.
"""
