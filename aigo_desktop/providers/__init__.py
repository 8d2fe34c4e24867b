"""One protocol for chat models, and one module per wire format."""
