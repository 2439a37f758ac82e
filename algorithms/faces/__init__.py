"""Shape keys: their sides, their noise, and the names that trackers give them."""
