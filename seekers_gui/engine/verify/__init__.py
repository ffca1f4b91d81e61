"""Decides whether an answer is the page, or a passing state of the site or of the network."""
