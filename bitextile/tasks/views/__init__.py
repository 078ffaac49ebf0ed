"""Training views: from texts and pairs to a model's `input` and `target`."""
