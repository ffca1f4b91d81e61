"""Turns pages and their links into a map."""
