"""Drafting a spec and estimating its model from unlabelled records."""
