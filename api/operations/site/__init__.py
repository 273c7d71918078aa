"""Logs the settings that a site shows, and writes its files."""
