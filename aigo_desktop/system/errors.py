"""The base of every error that is written for the user to read."""


class AigoError(Exception):
    """Its message names the cause and the way out, so surfaces show it as it is."""
