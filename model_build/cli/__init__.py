"""The `model-build` command."""
