"""What is wrong with a take, in plain units, and which repairs it calls for."""
