"""Seeded noise on many texts at once, which back-translation and the training views share."""
