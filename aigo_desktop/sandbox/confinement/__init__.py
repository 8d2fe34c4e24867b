"""The security boundary: one module for each way in which an operating system can confine a program."""
