"""What is kept on disk: conversations, settings and keys."""
