"""The columns of each table, and the manifest."""
