"""A view made for each kind of tool result."""
