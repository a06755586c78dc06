"""Float weights on disk: a NumPy archive of a net's arrays, in order."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from edge_lpr.errors import ModelError

SHIPPED_WEIGHTS = Path(__file__).parent.parent / "weights"


def save_arrays(path: Path, variables: list[Any], **notes: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, *(np.asarray(variable) for variable in variables), **notes)
    partial.replace(path)


def load_arrays(path: Path, variables: list[Any]) -> dict[str, Any]:
    """Assign the variables, and give the notes that were saved beside them."""
    try:
        with np.load(path) as archive:
            for index, variable in enumerate(variables):
                variable.assign(archive[f"arr_{index}"])
            return {name: archive[name].item() for name in archive if not name.startswith("arr_")}
    except OSError as error:
        raise ModelError(f"{path}: cannot read the weights: {error.strerror}") from None
    except (KeyError, ValueError, EOFError, BadZipFile):
        raise ModelError(f"{path}: the file is damaged, or holds another net's weights") from None
