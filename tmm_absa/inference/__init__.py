"""Records to marked tokens, and the model's outputs back to aspects."""
