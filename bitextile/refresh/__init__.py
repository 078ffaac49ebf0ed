"""The steps from sources to a published version, with a file for each."""
