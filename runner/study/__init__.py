"""The study file: its keys, reading it, and spelling out its methods."""
