"""The checks of `edge-lpr doctor`. None of them changes anything."""
