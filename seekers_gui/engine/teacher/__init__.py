"""A language model as the teacher of a crawl: what it is asked, when, and whether it is believed."""
