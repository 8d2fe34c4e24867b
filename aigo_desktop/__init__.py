"""AIGO Desktop. The public surface is the `aigo` command and its REST routes; these modules are internal."""

__version__ = "0.1.0"
