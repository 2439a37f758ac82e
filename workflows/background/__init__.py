"""Computing a job in a Blender of its own, since Blender allows no thread that outlives a call."""
