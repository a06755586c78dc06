"""Plate text, as people type it and as the reader gives it."""

import re
import unicodedata

from edge_lpr.errors import SettingError

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
MAX_PLATE_LENGTH = 16


def normalise_plate(typed: str) -> str:
    """`wxy 12-34` becomes `WXY1234`. Accents go, since the reader gives none."""
    spelled = unicodedata.normalize("NFKD", typed).upper()
    text = re.sub(r"[\s.\u00b7\u0300-\u036f\u2010-\u2015-]", "", spelled)
    if not re.fullmatch(f"[{ALPHABET}]{{1,{MAX_PLATE_LENGTH}}}", text):
        raise SettingError(
            f"{typed[:40]!r} is not a plate: expected 1 to {MAX_PLATE_LENGTH} letters and digits"
        )
    return text
