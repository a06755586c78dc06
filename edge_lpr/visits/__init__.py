"""Frames in, visits out. Time is passed in, and nothing here touches a disk."""
