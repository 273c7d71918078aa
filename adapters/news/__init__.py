"""Reads what publishers serve: feeds, articles, robots.txt, and pages in a browser."""
