"""Draws plates, and lettering that is no plate."""
