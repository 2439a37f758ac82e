"""What the bones are, what they weigh, and where the body stands."""
