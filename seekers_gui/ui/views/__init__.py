"""The views of an open project."""
