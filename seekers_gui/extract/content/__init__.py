"""Finds what an HTML page says, among all that its template adds."""
