"""Risk levels, permitted folders, grants and the questions put to the user."""
