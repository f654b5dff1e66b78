"""One module a suite. Its `cases` yields the rows, and its docstring is printed above them."""
