"""Getting a model: the first screen, the Model Library and connecting a server."""
