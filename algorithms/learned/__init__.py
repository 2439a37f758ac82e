"""What small networks know of how people move. `training/` makes their weights."""
