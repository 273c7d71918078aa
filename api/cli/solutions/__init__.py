"""The solutions format on the command line."""
