"""Plain typed data: messages, results, previews and events."""
