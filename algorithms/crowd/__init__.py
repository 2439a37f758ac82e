"""Many individuals find their way. Lengths are metres at life size, and the last axis is up."""
