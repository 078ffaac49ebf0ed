"""Work on files or frames, which needs no workspace and no server. Each row is one sentence."""
