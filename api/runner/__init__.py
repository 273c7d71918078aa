"""The one runner, for every format."""
