"""What people and agents have posted and voted, folded from the log."""
