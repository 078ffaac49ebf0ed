"""What a workspace keeps out of training: its holdouts, their translations, and dev and test."""
