"""Reads transcripts that were recorded elsewhere."""
