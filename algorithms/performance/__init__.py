"""Several bodies as one performance: on one clock and one floor, and in touch."""
