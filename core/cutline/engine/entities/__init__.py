"""Grouping scored pairs into entities."""
