"""The aigo command."""
