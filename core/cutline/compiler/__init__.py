"""How kernels are compiled and kept. Only this package knows Numba's insides."""
