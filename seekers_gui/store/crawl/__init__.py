"""What the crawl knows of URLs and hosts."""
