"""The environment in which an agent solves a task of any family by writing Python and shell."""
