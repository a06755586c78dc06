"""Compares the texts in two outputs of `edge-lpr read --format json`. Fails below 99%."""

import json
import sys
from pathlib import Path

TARGET = 0.99


def texts_by_picture(path: str) -> dict[str, dict[str, float]]:
    """Each text with its confidence."""
    lines = map(json.loads, Path(path).read_text().splitlines())
    return {
        line["source"]: {plate["text"]: plate["confidence"] for plate in line["plates"]}
        for line in lines
    }


def main(label: str, reference_path: str, other_path: str) -> None:
    reference, other = texts_by_picture(reference_path), texts_by_picture(other_path)
    if not any(reference.values()):
        sys.exit(f"{label}: no plate was read, so there is nothing to compare")
    differing = [
        source for source, texts in reference.items() if other[source].keys() != texts.keys()
    ]
    for source in differing:
        print(f"  {source}: {reference[source]} became {other[source]}")
    same = len(reference) - len(differing)
    print(
        f"{label}: the same texts on {same} of {len(reference)} pictures "
        f"({same / len(reference):.1%}), with {sum(map(len, reference.values()))} plates read"
    )
    sys.exit(same < TARGET * len(reference))


if __name__ == "__main__":
    main(*sys.argv[1:])
