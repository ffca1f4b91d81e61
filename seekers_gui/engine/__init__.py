"""The crawl loop and its workers."""
