"""Themes, report templates and the manual."""
