"""The leaderboard, and the HTML report."""
