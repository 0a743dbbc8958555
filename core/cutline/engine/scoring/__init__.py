"""Weights of pairs: bounds, chunked scoring and explanations."""
