"""Contacts, soles, the floor, and keeping feet planted."""
