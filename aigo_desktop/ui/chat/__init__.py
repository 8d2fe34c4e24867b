"""The chat page: composing, and the state of each open conversation."""
