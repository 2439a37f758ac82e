"""BVH files: a validating read, and a write that keeps the header."""
