"""One module per preprocessor or filter; `registry.py` gives each its public name."""
