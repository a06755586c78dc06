"""How alike two plate texts are."""

from functools import lru_cache

from edge_lpr.text import ALPHABET


@lru_cache(maxsize=1024)  # a tracker asks about the same pairs frame after frame
def edit_distance(first: str, second: str) -> int:
    """The fewest characters to change, add or drop to make one text from the other."""
    row = list(range(len(second) + 1))
    for index, letter in enumerate(first, 1):
        diagonal, row[0] = row[0], index
        for column, other in enumerate(second, 1):
            best = min(diagonal + (letter != other), row[column] + 1, row[column - 1] + 1)
            diagonal, row[column] = row[column], best
    return row[-1]


def within_one_edit(text: str) -> set[str]:
    """The text itself, and every text with one character changed, added or dropped."""
    splits = [(text[:cut], text[cut:]) for cut in range(len(text) + 1)]
    changed = {head + new + tail[1:] for head, tail in splits for new in (*ALPHABET, "")}
    added = {head + new + tail for head, tail in splits for new in ALPHABET}
    return (changed | added) - {""}
