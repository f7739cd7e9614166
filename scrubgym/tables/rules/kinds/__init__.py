"""One file for each kind of rule. The registry finds every one that is here."""
