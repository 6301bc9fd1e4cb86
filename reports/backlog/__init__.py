"""The page that shows an estimate to a manager."""
