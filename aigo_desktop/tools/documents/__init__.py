"""Gets the text out of PDF and Office files, in a child process."""
