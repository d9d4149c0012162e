"""What kernels are built from. Only this package and `engine.keys` know Numba's or LLVM's insides."""
