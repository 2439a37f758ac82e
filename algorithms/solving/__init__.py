"""Driving a skeleton from tracked points, the markers of optical and video capture."""
