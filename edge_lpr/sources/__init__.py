"""Cameras, streams and files: each gives timed frames."""
