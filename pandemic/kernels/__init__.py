"""What kernels are built from: the code that knows Numba's or LLVM's insides, and no rule of the game."""
