"""Links between the words of a pair."""
