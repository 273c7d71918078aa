class Refused(Exception):
    """A request that cannot be carried out. The message names the cause and the fix."""
