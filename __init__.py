"""Debates between AI models, kept on the record. The Python API is `onrecord.api`."""
