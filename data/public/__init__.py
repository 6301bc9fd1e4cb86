"""The catalogue of public datasets and demo histories."""
