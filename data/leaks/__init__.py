"""Finding the columns that give effort away."""
