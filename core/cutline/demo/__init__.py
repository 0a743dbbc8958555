"""Demo projects, built by running the real pipeline on invented records."""
