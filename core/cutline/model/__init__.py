"""The spec, its m and u, and value-frequency adjustment."""
