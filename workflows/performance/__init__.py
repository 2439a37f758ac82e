"""Several armatures as one performance."""
