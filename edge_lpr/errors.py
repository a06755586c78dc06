"""Errors that a user can put right. The command line prints each as one line."""


class EdgeLprError(Exception):
    """The base of every error whose message is meant for the user."""


class ImageError(EdgeLprError, ValueError):
    """A file or array that cannot be read as a picture."""


class ModelError(EdgeLprError):
    """A model that is missing, damaged or of another format version."""


class SettingError(EdgeLprError, ValueError):
    """An argument or config value that is not allowed."""
