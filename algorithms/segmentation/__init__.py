"""Cutting a take into behaviours, transitions and cycles."""
