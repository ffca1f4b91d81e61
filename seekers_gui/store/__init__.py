"""The project on disk, and the only SQL."""
