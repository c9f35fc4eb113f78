"""The models that the papers compare TMM with. Each reads one aspect in a pass."""
