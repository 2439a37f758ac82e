"""Planning a crowd's paths in the scene, and putting people or a flock on them."""
