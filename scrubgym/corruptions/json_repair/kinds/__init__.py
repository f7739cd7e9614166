"""One corruption to a file. The registry finds every file here."""
