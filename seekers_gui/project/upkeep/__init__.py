"""Looking after a project: repair, erasure, reading pages again, and where it is kept."""
