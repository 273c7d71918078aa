"""Folds of the log. Everything here can be rebuilt."""
