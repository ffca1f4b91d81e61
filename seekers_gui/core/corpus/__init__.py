"""The records of the user's work on the corpus."""
