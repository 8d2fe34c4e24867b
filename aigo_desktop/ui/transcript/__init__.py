"""The messages of a conversation, on screen."""
