"""What the operating system provides: files, processes and the network."""
