"""The result as it is released: its forms, its manifest, and why two records are linked."""
