"""The recipe language, its loader, and the built-in recipes and domains."""
