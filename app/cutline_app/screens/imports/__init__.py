"""Dialogs that import pairs, a Splink model, truth and decisions."""
