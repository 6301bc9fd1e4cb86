"""What the cells hold: numbers, dates, ratings or words."""
