"""The Settings page, one section a file."""
