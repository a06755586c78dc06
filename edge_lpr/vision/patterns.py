"""Plate formats as data: one file in `regions/` for each country, and users' own patterns."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from edge_lpr.errors import SettingError

REGIONS_FOLDER = Path(__file__).parent / "regions"
REGION_ALIASES = {"gb": "uk"}

Rule: TypeAlias = Callable[[str], object]  # true for a text that has the format

_SHORTHAND = {"@": "[A-Z]", "#": "[0-9]", "-": ""}
_TOKENS = re.compile(r"\[[^\]]*\]|\\.|[@#-]")


def region_names() -> list[str]:
    return sorted(path.stem for path in REGIONS_FOLDER.glob("*.toml"))


def region_rule(region: str) -> Rule:
    name = region.strip().lower()
    name = REGION_ALIASES.get(name, name)
    if name not in region_names():
        raise SettingError(
            f"unknown region {region!r}: choose from {', '.join(region_names())}, "
            "or set no region and give patterns of your own"
        )
    data = tomllib.loads((REGIONS_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    source = "|".join(data["patterns"])
    for part, expression in data.get("parts", {}).items():
        source = source.replace(f"{{{part}}}", expression)
    has_shape = re.compile(source, re.VERBOSE).fullmatch
    if "check" not in data:
        return has_shape
    check = _CHECKS[data["check"]]
    return lambda text: has_shape(text) and check(text)


def pattern_rule(pattern: str) -> Rule:
    """A regular expression in which @ is a letter, # is a digit, and spaces and hyphens go."""
    source = _TOKENS.sub(lambda token: _SHORTHAND.get(token[0], token[0]), pattern)
    if not source.strip():
        raise SettingError(f"the plate pattern {pattern!r} is empty")
    try:
        return re.compile(source, re.VERBOSE | re.IGNORECASE).fullmatch
    except (re.error, OverflowError) as error:
        cause = getattr(error, "msg", error)
        raise SettingError(f"the plate pattern {pattern!r} is not valid: {cause}") from None


def _singapore_check(text: str) -> bool:
    letters = text[:-1].rstrip("0123456789")
    values = [0, *(ord(letter) - ord("A") + 1 for letter in letters)][-2:]
    values += [int(digit) for digit in text[len(letters) : -1].zfill(4)]
    total = sum(value * weight for value, weight in zip(values, (9, 4, 5, 4, 3, 2), strict=True))
    return text[-1] == "AZYXUTSRPMLKJHGEDCB"[total % 19]


_CHECKS = {"singapore": _singapore_check}
