"""File formats: bytes to a motion, and back."""
