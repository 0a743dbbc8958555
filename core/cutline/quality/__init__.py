"""Precision and recall of a threshold, from truth, a sample or the model."""
