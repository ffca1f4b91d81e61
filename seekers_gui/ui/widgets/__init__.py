"""Parts that views and dialogs share."""
