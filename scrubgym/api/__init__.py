"""One function for each command. Each imports what it needs, so none pays for another's."""
