"""The datasheet: how a corpus was made and how good it is, as JSON and as one HTML page."""
