"""Why data were rejected. Nothing here changes a verdict."""
