"""Tells from a spreadsheet's headings which column holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from edge_lpr.errors import SettingError

# Matched against a heading's letters alone, in lower case.
_HEADINGS = {
    "plate": r"(no)?(car|vehicle|licen[cs]e|number|registration)?"
    r"(plates?|plat|reg|registration|vr[mn])(no|nr|number|text)?"
    r"|(car|vehicle|licen[cs]e)(no|number)|(no|nombor)(plat|pendaftaran|kenderaan)",
    "from": r"(valid)?(from|start|starts|since)(date|on|at)?|notbefore",
    "until": r"(valid)?(until|till|to|through|thru|end|ends|expires|expiry|expiration)(date|on|at)?"
    r"|notafter",
    "note": r"notes?|catatan",
    "remark": r"comments?|remarks?|description|reason",
    "owner": r"name|owner|driver|resident|nama",
}
_NOTE_ROLES = ("note", "remark", "owner")  # the first that a sheet has gives the note


@dataclass(frozen=True, slots=True)
class Columns:
    """Where each field is. `others` are the columns that are left out."""

    headings: tuple[str, ...]
    plate: int
    note: int | None = None
    valid_from: int | None = None
    valid_until: int | None = None
    others: tuple[int, ...] = ()


def _role_of(heading: str) -> str | None:
    letters = re.sub(r"\(.*\)|[\W_]", "", heading).lower()
    return next((role for role, names in _HEADINGS.items() if re.fullmatch(names, letters)), None)


def header_score(row: Sequence[str]) -> int:
    """How many of a row's cells are known headings; 0 unless one names the plates."""
    roles = [role for role in map(_role_of, row) if role]
    return len(roles) if "plate" in roles else 0


def columns_of(header: Sequence[str], skipped: Sequence[str] = ()) -> Columns:
    unwanted = {name.strip().casefold() for name in skipped}
    kept = [index for index, name in enumerate(header) if name.casefold() not in unwanted]
    places: dict[str, int] = {}
    for index in kept:
        role = _role_of(header[index])
        if role and places.setdefault(role, index) != index and role not in _NOTE_ROLES:
            raise SettingError(
                f"{header[places[role]]!r} and {header[index]!r} could both be the {role} column: "
                "leave one out with --skip-column"
            )
    if "plate" not in places:
        raise SettingError("the plate column cannot be left out")
    note = next((places[role] for role in _NOTE_ROLES if role in places), None)
    used = (places["plate"], note, places.get("from"), places.get("until"))
    others = tuple(index for index in kept if index not in used)
    return Columns(tuple(header), places["plate"], note, used[2], used[3], others)
