"""The result as it is released: its forms, their checks, and why two records are linked."""
