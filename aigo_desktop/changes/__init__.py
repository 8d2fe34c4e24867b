"""File changes: previewed first, journalled, and undoable."""
