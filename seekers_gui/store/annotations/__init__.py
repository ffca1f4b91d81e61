"""The one log of annotations. `log` writes it, and `resolution` reads it and works out each page's values."""
