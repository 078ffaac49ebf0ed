"""The Python API: the one door for commands and programs."""
