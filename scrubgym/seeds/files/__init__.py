"""A user's files as tables of text, whatever they were saved as."""
