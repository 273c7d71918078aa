"""The published log, and what must change in a published folder."""
