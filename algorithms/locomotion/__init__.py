"""Walking and running from examples, after Kwon and Shin (2005). Z is up."""
