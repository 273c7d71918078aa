"""Views of the panel format."""
