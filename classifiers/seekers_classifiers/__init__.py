"""Relevance models: strings in, scores out. Private to Seekers."""
