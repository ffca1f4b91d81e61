"""Writes a stream of records in each format."""
