"""Control rigs: the plain body inside one, and the controls that give that body a pose."""
