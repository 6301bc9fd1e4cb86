"""Our estimators as scikit-learn classes, and scikit-learn's as ours."""
