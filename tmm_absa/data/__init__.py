"""Files and named corpora, read as records."""
