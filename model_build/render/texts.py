"""Random texts for plates and signs. A `/` starts the second row; `*` stands for an emblem."""

from random import Random
from string import ascii_uppercase, digits

VANITY_SHARE = 0.15  # without words on plates, a reader learns from signs to skip their letters
_MALAYSIAN_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXY"
_SPECIAL_SERIES = """
    PUTRAJAYA MALAYSIA PATRIOT MADANI GOLD VIP LIMO EV 1M4U G1M PROTON PERODUA WAJA SUKOM XIIINAM
    BAMBEE IIUM UITM UTM UKM UUM RIMAU PERFECT NAAM XOIC GT GTR UP US YY A1M T1M K1M PETRA FFF
"""
# Most countries shun I and O, which look like digits, so they are drawn less often.
_LETTERS = ascii_uppercase + 2 * (_MALAYSIAN_LETTERS + "Z")
_POOLS = {"L": _LETTERS, "D": digits, "X": _LETTERS + 5 * digits}
_EUROPEAN = (
    "LL*LL DDDD", "L*LL DDD", "LLL*L DD", "LL-DDD-LL", "LLDD LLL", "DDDD LLL", "LL DDDXX",
    "DD-LLL-D", "LL-LL-DD", "D-LLL-DDD", "LLL DDD", "DLX*DDDD", "LL*DDDLL", "LL DDDDD",
    "LL DDDD LL", "L DDD LL DD", "LLL-DDDD", "LLLDLDD", "DD LL DDDD", "LL DDD LL", "DDD-L-DDDDD",
)  # fmt: skip
_AMERICAN = (
    "DLLLDDD", "LLL-DDDD", "LLL*DDD", "DDD*LLL", "DDD LLL", "LLD LDL", "LDD*LLL", "DLL DDD",
    "DDD DDDD", "LL DDDDD", "XXXXXX", "XXXXXXX", "XXX XXX", "XXXXX", "LLLLLL", "DDDDDD",
)  # fmt: skip
_SIGN_WORDS = """
    STOP EXIT TAXI SLOW OPEN SALE HOTEL POLICE POLIS BERHENTI KELUAR MASUK AWAS JALAN PARKING ONLY
    ROAD STREET AVENUE SPEED LIMIT ZONE BUS LANE TOLL PLAZA CAFE BANK SHOP AUTO MOTOR SERVICE
    EXPRESS CARGO TRANSPORT LOGISTICS TURBO HYBRID DIESEL SPORT TOYOTA HONDA NISSAN FORD VOLVO
    ISUZU SCANIA NO ENTRY ONE WAY YIELD SCHOOL NORTH SOUTH CITY CENTRE WELCOME DANGER AMBULANCE
"""


def _fill(pattern: str, rng: Random) -> str:
    return "".join(rng.choice(_POOLS[slot]) if slot in _POOLS else slot for slot in pattern)


def malaysian_text(rng: Random, two_rows: bool = False) -> str:
    length = rng.choices((1, 2, 3, 4), (1, 1, 2, 9))[0]
    number = str(rng.randrange(10 ** (length - 1), 10**length))
    if rng.random() < 0.15:  # repeated digits are sought after, and are easy to miscount
        number = number[0] + "".join(rng.choices(number[:2], k=length - 1))
    if rng.random() < 0.08:
        series = rng.choice(_SPECIAL_SERIES.split())
    else:
        more = rng.choices(_MALAYSIAN_LETTERS, k=rng.choices((0, 1, 2), (1, 2, 9))[0])
        series = rng.choice("ABCDFHJKLMNPQRSTVWWZ") + "".join(more)
    suffix = rng.choice((" ", "")) + rng.choice(_MALAYSIAN_LETTERS) if rng.random() < 0.15 else ""
    space = " " if rng.random() < 0.8 else ""
    return series + ("/" if two_rows else space) + number + suffix


def european_text(rng: Random, two_rows: bool = False) -> str:
    if two_rows:
        return _fill("X" * rng.randint(2, 4) + "/" + "X" * rng.randint(3, 5), rng)
    if rng.random() < VANITY_SHARE:
        return _made_up_word(rng)[:8]
    if rng.random() < 0.3:
        groups = ("X" * rng.randint(1, 3) for _ in range(rng.randint(2, 3)))
        return _fill(rng.choice(" -*").join(groups), rng)
    return _fill(rng.choice(_EUROPEAN), rng)


def american_text(rng: Random) -> str:
    if rng.random() < VANITY_SHARE:
        return _made_up_word(rng)[:7]
    return _fill(rng.choice(_AMERICAN), rng)


def expiry(rng: Random) -> str:
    return f"{rng.randint(1, 12):02}{rng.choice(('.', ' . ', '-', ' '))}{rng.randrange(100):02}"


def place(rng: Random) -> str:
    name = " ".join(_made_up_word(rng) for _ in range(rng.choice((1, 1, 2))))
    return name + rng.choice(("", "", f" {rng.randrange(10, 100)}"))


def word(rng: Random) -> str:
    return rng.choice(_SIGN_WORDS.split()) if rng.random() < 0.4 else _made_up_word(rng)


def _made_up_word(rng: Random) -> str:
    syllables = range(rng.randint(2, 4))
    return "".join(
        rng.choice("BCDFGHKLMNPRRSSTTVW") + rng.choice("AAEEIOU") + rng.choice(("", "", *"NRSLT"))
        for _ in syllables
    )


def caption_text(rng: Random) -> str:
    """What cameras burn into a frame, and what is painted on vans."""
    date = f"{rng.randint(2005, 2035)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    time = ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))
    return rng.choice(
        (
            f"{date} {time}",
            time,
            date.replace("-", rng.choice("-/.")),
            _fill("0DD-DDD DDDD", rng),
            f"www.{word(rng).lower()}.com",
            f"{rng.randrange(130)} km/h",
            f"{word(rng).title()} {word(rng).lower()}",
            f"{rng.choice(('Camera', 'Lane', 'Gate', 'Channel'))} {rng.randrange(20):02}",
        )
    )
