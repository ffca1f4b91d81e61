"""A small made-up web to practise on, served on this computer only."""
