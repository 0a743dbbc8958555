"""Estimating a spec's model from unlabelled records."""
