"""Infers the rules between cells. Each module looks for one family of rules."""
