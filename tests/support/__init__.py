"""What the tests share: the program, real compilers and loaders, and wheels."""
