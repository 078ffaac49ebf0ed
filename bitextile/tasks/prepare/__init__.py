"""From rows as they were read to clean sentences and pairs."""
