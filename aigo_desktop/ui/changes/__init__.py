"""What a turn did to files, with Review and Undo."""
