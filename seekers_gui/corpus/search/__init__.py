"""Full-text search of the pages."""
