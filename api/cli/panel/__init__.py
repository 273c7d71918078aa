"""The panel show on the command line."""
