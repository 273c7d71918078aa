"""Records, the leaderboard and the report of arena debates."""
