"""Which URL comes next and when its host may be asked. Pure: the caller gives the time."""
