"""Records to a finished model folder, on the stock Trainer."""
