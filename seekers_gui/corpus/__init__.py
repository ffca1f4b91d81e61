"""What leaves a project: exports, audits and statistics."""
