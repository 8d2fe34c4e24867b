"""The Tool type, the registry and the tools themselves."""
