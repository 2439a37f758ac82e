"""Filters, solvers and fits that know nothing of bodies."""
