"""What each kind of SQLite task asks for, as its public half states it."""
