"""The append-only store of events and the texts they commit to."""
