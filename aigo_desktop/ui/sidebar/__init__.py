"""The list of conversations, and the way to the other pages."""
