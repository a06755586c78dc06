"""Host tools: train, export and evaluate the models that `edge_lpr` runs."""
