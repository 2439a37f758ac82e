"""VRM characters and VRM Animation, after the specifications of the VRM Consortium."""
