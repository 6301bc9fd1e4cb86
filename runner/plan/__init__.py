"""From a study to its cells: datasets, their splits, and fingerprints."""
