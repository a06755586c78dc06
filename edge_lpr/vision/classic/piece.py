"""A part of a row of text that may be one character."""

from typing import NamedTuple


class Piece(NamedTuple):
    left: int
    right: int
    top: int
    bottom: int
    plain: bool  # a whole component at the first threshold

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def precedes(self, other: "Piece") -> bool:
        """Whether both can be characters. Neighbours such as 7 and A overlap a little."""
        overlap = self.right - other.left
        if overlap <= 0:
            return True
        narrower = min(self.right - self.left, other.right - other.left)
        return overlap <= (narrower // 2 if self.plain and other.plain else min(narrower // 3, 4))
