"""The loop between model and tools, and the executor that runs the calls."""
