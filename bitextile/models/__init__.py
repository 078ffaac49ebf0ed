"""Neural models, each behind a small Protocol."""
