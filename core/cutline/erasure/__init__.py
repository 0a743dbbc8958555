"""Erasing old extracts, or one person's records, from all that a project stores."""
