"""A workspace's configuration, sources and models, and what it holds out of training."""
