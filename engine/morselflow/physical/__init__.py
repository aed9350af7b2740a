"""The physical plan: which compute nodes carry out a logical plan, and where it has to fall back."""
