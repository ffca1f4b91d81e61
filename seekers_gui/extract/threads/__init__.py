"""Reads the posts of forums and mailing lists, and a page's place among the pages of one document."""
