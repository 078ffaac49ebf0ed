"""The page on which annotators translate and review their batches."""
