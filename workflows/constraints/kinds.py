"""The kinds of goal, each with its label and what it asks."""

KINDS = {
    "REACH": ("Reach", "The bone is at an object at one frame"),
    "PIN": ("Pin", "The bone stays on an object, or without one where it is at the first frame"),
    "BELOW": ("Stay Below", "The bone and all that hangs from it stay under a height"),
    "ABOVE": ("Stay Above", "The bone and all that hangs from it stay over a height: the floor"),
    "OUTSIDE": ("Stay Out", "The bone and all that hangs from it stay out of an object's box"),
}
