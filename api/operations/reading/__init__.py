"""Records, lists and tables. Nothing here writes to the log."""
