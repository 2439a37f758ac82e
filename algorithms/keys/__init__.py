"""Few editable keys in place of one on every frame."""
