"""The reference solver, with one module for each goal."""
