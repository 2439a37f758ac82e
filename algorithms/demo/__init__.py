"""A generated take of a jointed figure, for the demo and the tests."""
