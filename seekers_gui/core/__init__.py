"""Records, settings, URLs and events. No I/O."""
