"""From a user's tables to a recipe that is written to be read and edited."""
