"""Free text as numbers: its words, their TF-IDF weights, and sentence embeddings."""
