"""What `estimate` adds to predictions."""
