"""The statistics that SQL cannot express, as Python functions that it calls."""
