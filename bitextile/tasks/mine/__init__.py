"""Finding translations in two collections of sentences."""
