"""Changing a motion's timing and style."""
