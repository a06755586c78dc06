"""Reading batches of picture files."""
