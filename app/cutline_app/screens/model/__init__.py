"""The Model screen: see m and u, understand them, and try better ones."""
