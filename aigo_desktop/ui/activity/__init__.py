"""The page that lists every tool call."""
