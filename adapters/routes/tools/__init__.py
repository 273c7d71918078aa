"""Routes through command-line tools, which use a subscription in place of a key."""
