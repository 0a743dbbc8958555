"""Comparing, blocking, estimating, scoring and grouping. It knows no ledger and no files."""
