"""Clients of the search services that can suggest seeds."""
