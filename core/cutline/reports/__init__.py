"""Certificates and reports, each written once and rendered as HTML or PDF."""
