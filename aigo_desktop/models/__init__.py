"""Which models there are, and the processes that run the local ones."""
