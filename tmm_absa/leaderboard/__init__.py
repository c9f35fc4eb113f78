"""Many runs: making them, tabulating them beside the papers, and telling a gain from noise."""
