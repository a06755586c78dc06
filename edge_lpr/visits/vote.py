"""Many readings of one plate become one text, character by character."""

from collections import defaultdict
from dataclasses import dataclass

from edge_lpr.types import Plate

_KEPT_TEXTS = 16
_KEPT_CONFIDENCES = 32


@dataclass(slots=True)
class _Support:
    frames: int = 0
    weight: float = 0.0
    confidences: tuple[float, ...] = ()  # the highest, in falling order


class Vote:
    """The commonest length wins, then each position's heaviest character."""

    def __init__(self) -> None:
        self.text = ""
        self.frames = 0
        self._support: dict[str, _Support] = {}

    def add(self, plate: Plate) -> None:
        self.frames += 1
        support = self._support.get(plate.text) or self._admit(plate.text)
        support.frames += 1
        support.weight += plate.confidence**3 + 1e-6  # one sharp frame outweighs a few blurred
        kept = support.confidences
        if len(kept) < _KEPT_CONFIDENCES or plate.confidence > kept[-1]:
            ranked = sorted((*kept, float(plate.confidence)), reverse=True)
            support.confidences = tuple(ranked[:_KEPT_CONFIDENCES])
        if plate.text != self.text:
            self.text = self._count()

    @property
    def readings(self) -> dict[str, tuple[float, ...]]:
        return {text: support.confidences for text, support in self._support.items()}

    @property
    def agreeing_frames(self) -> int:
        """The frames that back the text's least backed character."""
        return min(sum(backer.frames for backer in backers) for backers in self._backers())

    @property
    def confidence(self) -> float:
        """For the weakest character: its surest frame, times its share of the vote."""
        if len(self._support) == 1:
            return self._support[self.text].confidences[0]
        total = sum(support.weight for support in self._support.values())
        return min(
            max(backer.confidences[0] for backer in backers)
            * min(sum(backer.weight for backer in backers) / total, 1)
            for backers in self._backers()
        )

    def frames_as_sure_as(self, confidence: float) -> int:
        support = self._support.get(self.text)
        return sum(sure >= confidence for sure in support.confidences) if support else 0

    def _admit(self, text: str) -> _Support:
        if len(self._support) >= _KEPT_TEXTS:
            del self._support[min(self._support, key=lambda kept: self._support[kept].weight)]
            self.text = ""  # it may have rested on the text that went
        return self._support.setdefault(text, _Support())

    def _count(self) -> str:
        lengths: dict[int, float] = defaultdict(float)
        for text, support in self._support.items():
            lengths[len(text)] += support.weight
        length = max(lengths, key=lengths.__getitem__)
        places: list[dict[str, float]] = [defaultdict(float) for _ in range(length)]
        for text, support in self._support.items():
            if len(text) == length:
                for place, character in zip(places, text, strict=True):
                    place[character] += support.weight
        return "".join(max(place, key=place.__getitem__) for place in places)

    def _backers(self) -> list[list[_Support]]:
        rivals = [item for item in self._support.items() if len(item[0]) == len(self.text)]
        return [
            [support for text, support in rivals if text[index] == character]
            for index, character in enumerate(self.text)
        ]
