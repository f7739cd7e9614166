"""Rules and answers as Great Expectations suites, and the one score of every family."""
