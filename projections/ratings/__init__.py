"""Ratings and bias from pairwise ballots. Only `fits` and what builds on it load numpy."""
