"""Walking and running from examples."""
