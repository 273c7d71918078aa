"""Checking a home, a site or a bundle, and keeping a clone of a site."""
