"""Looking at and looking after what is published."""
