"""One writer for each export."""
