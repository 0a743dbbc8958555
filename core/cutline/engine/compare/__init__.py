"""Comparison levels and the Numba kernels that decide them."""
