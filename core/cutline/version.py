"""The version of Cutline, which releases and documents name."""

__version__ = "0.2.1"
