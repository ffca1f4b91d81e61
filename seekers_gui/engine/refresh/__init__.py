"""A refresh: the same loop, scheduler and rules as a crawl, with other work at three points."""
