"""A crowd changes no take, so test_crowd.py tries it on the forms of one."""

TOOLS = []
