"""Training and export of the default engine's three nets."""
