"""A spec's m and u, and value-frequency adjustment."""
