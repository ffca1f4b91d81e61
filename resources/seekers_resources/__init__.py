"""Icons, themes, word lists and the practice web. Private to Seekers."""
