"""Decides which piece of a cut plate is which character of its text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge_lpr.vision.classic.glyphs import INPUT_SHAPE
from edge_lpr.vision.classic.piece import Piece
from model_build.chars.cutting import RENDERED, Cut

NONE = -1  # the label of a glyph for which every output should be -1
LOOK_ALIKES = {"I": "1", "O": "0"}
DISTINCT_ASPECTS = {"I": 0.36, "O": 0.75}  # wider, an I has serifs and an O is round
DOUBTFUL = 0.05
SAME, OTHER = 0.8, 0.55  # shares of their joint width that two pieces have in common


@dataclass(frozen=True, slots=True)
class Samples:
    glyphs: np.ndarray
    labels: np.ndarray
    sources: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: np.ndarray) -> "Samples":
        return Samples(self.glyphs[chosen], self.labels[chosen], self.sources[chosen])


def label_by_count(cuts: Iterable[Cut], alphabet: str) -> Samples:
    """Only plates that one threshold cuts into as many pieces as they have characters."""
    return _gather(
        (cut, _characters(cut, cut.plain, alphabet))
        for cut in cuts
        if cut.text and len(cut.plain) == len(cut.text)
    )


def label_by_network(cuts: Sequence[Cut], chances: np.ndarray, alphabet: str) -> Samples:
    """Harder plates too, and non-characters, given a first network's view of every piece."""
    ends = np.cumsum([len(cut.pieces) for cut in cuts])
    return _gather(
        (cut, (_label_plate if cut.text else _label_clutter)(cut, own, alphabet))
        for cut, own in zip(cuts, np.split(chances, ends[:-1]), strict=True)
    )


def _gather(labelled: Iterable[tuple[Cut, dict[int, int]]]) -> Samples:
    glyphs = [np.empty((0, *INPUT_SHAPE), np.uint8)]
    labels: list[int] = []
    sources: list[str] = []
    for cut, found in labelled:
        glyphs.append(cut.glyphs[list(found)])
        labels += found.values()
        sources += [cut.source] * len(found)
    return Samples(np.concatenate(glyphs), np.array(labels, np.int32), np.array(sources, object))


def _characters(cut: Cut, chosen: Sequence[int], alphabet: str) -> dict[int, int]:
    """A letter outside the alphabet is a non-character, unless it is drawn just like a digit."""
    labels = {}
    for index, character in zip(chosen, cut.text, strict=True):
        piece = cut.pieces[index]
        if character in alphabet:
            labels[index] = alphabet.index(character)
        elif character not in LOOK_ALIKES or (
            cut.source == RENDERED and piece.width > DISTINCT_ASPECTS[character] * piece.height
        ):
            labels[index] = NONE
    return labels


def _label_plate(cut: Cut, chances: np.ndarray, alphabet: str) -> dict[int, int]:
    chosen = _align(cut, chances, alphabet)
    if not chosen:
        return {}
    labels = _characters(cut, chosen, alphabet)
    for index, piece in enumerate(cut.pieces):
        shared, nearest = max((_shared(piece, cut.pieces[other]), other) for other in chosen)
        if shared >= SAME and nearest in labels:
            labels.setdefault(index, labels[nearest])
        elif shared < OTHER and not _is_bar(piece, chances[index], alphabet):
            labels[index] = NONE
    return labels


def _label_clutter(cut: Cut, chances: np.ndarray, alphabet: str) -> dict[int, int]:
    known = chances[:, :-1]
    if len(set(known.argmax(axis=1)[known.max(axis=1) > 0.95])) >= 4:
        return {}  # a sign, or a plate that has no label
    pieces = enumerate(cut.pieces)
    return {index: NONE for index, piece in pieces if not _is_bar(piece, chances[index], alphabet)}


def _is_bar(piece: Piece, chances: np.ndarray, alphabet: str) -> bool:
    """Nothing in its shape tells such a piece from a 1, so it is no use as a counter-example."""
    return piece.width < 0.3 * piece.height and int(chances[:-1].argmax()) == alphabet.find("1")


def _shared(first: Piece, second: Piece) -> float:
    common = min(first.right, second.right) - max(first.left, second.left)
    return (common + 1) / (max(first.right, second.right) - min(first.left, second.left) + 1)


def _align(cut: Cut, chances: np.ndarray, alphabet: str) -> list[int]:
    """The pieces that best spell the text; none if too much of that spelling is doubtful."""
    known = [c if c in alphabet else LOOK_ALIKES.get(c, c) for c in cut.text]
    fits = chances[:, [alphabet.find(character) for character in known]].T.copy()
    fits[[character not in alphabet for character in cut.text]] += 0.3
    prior = [0.15 * piece.width + 2.0 * (i in cut.plain) for i, piece in enumerate(cut.pieces)]
    values = np.log(fits + 0.003) + prior
    barred = np.array([[0 if a.precedes(b) else -np.inf for a in cut.pieces] for b in cut.pieces])
    totals, steps = values[0], []
    for value in values[1:]:
        steps.append((barred + totals).argmax(axis=1))
        totals = (barred + totals).max(axis=1) + value
    chosen = [int(totals.argmax())]
    for step in reversed(steps):
        chosen.insert(0, int(step[chosen[0]]))
    doubts = [i for fit, i in zip(fits, chosen, strict=True) if fit[i] < DOUBTFUL]
    allowed = len(cut.text) // 3 if chosen == cut.plain else 1
    return chosen if np.isfinite(totals.max()) and len(doubts) <= allowed else []
