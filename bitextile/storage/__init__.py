"""What a workspace keeps for good: versions, annotations, rounds and the record of holdouts."""
