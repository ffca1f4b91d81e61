"""Seeing what the corpus holds: its search, themes, words and graph."""
