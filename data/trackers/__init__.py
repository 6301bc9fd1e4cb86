"""Issue trackers' exports, and what any log of tasks says about how far each has got."""
