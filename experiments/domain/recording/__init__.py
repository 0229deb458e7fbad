"""Recording the speakers: their groups, their sessions and their takes."""
