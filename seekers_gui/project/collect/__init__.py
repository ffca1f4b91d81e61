"""Starting a project, finding its seeds, and running and steering its crawl."""
