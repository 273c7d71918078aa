"""Propose, critique, reply."""
