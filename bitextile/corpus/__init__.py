"""Reading, comparing, checking and pruning published versions."""
