"""Forces and balance: what a body can do under gravity, and the nearest motion that it can."""
