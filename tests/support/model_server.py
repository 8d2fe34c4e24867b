"""A scripted model server on loopback."""
