"""One module per learner; `registry.py` gives each its public name."""
