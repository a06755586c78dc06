"""How alike two plate texts are."""

from functools import lru_cache
from itertools import islice, product

from edge_lpr.text import ALPHABET

ROUND = {"O": "O0", "0": "0O"}  # one glyph on most plates, with the given spelling first
MAX_SPELLINGS = 256  # every way to spell eight round characters


def zero_for_o(text: str) -> str:
    """The one spelling under which texts that differ only in O and 0 are equal."""
    return text.replace("O", "0")


@lru_cache(maxsize=64)
def spellings(text: str) -> tuple[str, ...]:
    """The text, then its other spellings with O for 0 and 0 for O."""
    choices = [ROUND.get(character, character) for character in text]
    return tuple(map("".join, islice(product(*choices), MAX_SPELLINGS)))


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
