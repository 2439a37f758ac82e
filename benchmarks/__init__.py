"""The figures in the docs. Run them with `make bench`."""
