"""One package for each entry in the sidebar."""
