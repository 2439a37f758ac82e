"""Fitting the current take to the scene."""
