"""Times `edge-lpr log` on a large log, as whole commands, start-up included.

python -m benchmarks.service_log [VISITS]
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from benchmarks.report import machine, print_table
from edge_lpr.store.database import transaction
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog

YEAR_S = 365 * 86400
SEARCHES = (
    (),
    ("--plate", "WXY1234"),
    ("--plate", "WXY*"),
    ("--plate", "*1234"),
    ("--plate", "WXY1234", "--near"),
    ("--since", "2026-06-01", "--until", "2026-06-01"),
    ("--plate", "W*", "--since", "2026-06-01", "--until", "2026-06-01"),
)


def made_up_visits(count: int) -> Iterator[tuple[str, str, float]]:
    rng, began = random.Random(0), datetime(2026, 1, 1).timestamp()
    for index in range(count):
        letters = rng.choice("ABJWWW") + "".join(rng.choices("ABCDEFGHJKLMNPQRSTUVWXY", k=2))
        text = "WXY1234" if index % (count // 200) == 0 else f"{letters}{rng.randint(1, 9999)}"
        yield str(uuid.UUID(int=rng.getrandbits(128))), text, began + index * YEAR_S / count


def fill(folder: Path, count: int) -> None:
    with VisitLog(folder, write=True) as log, transaction(log.connection):
        log.connection.execute("PRAGMA cache_size = -300000")
        log.connection.executemany(
            "INSERT INTO visits (id, text, confidence, first_seen, last_seen, clock_synced, "
            "direction, frames, engine, standing, live, ended, place, snapshot_bytes, "
            "snapshot_box, run_time) VALUES (?1, ?2, 0.97, ?3, ?3 + 3, 1, 'approaching', 30, "
            "'neural', 0, 1, 1, '[900, 500, 130, 40, 1920, 1080]', 250000, "
            "'[900, 500, 130, 40]', 0)",
            made_up_visits(count),
        )


def search_seconds(folder: Path, arguments: tuple[str, ...]) -> float:
    """The search alone, as the page makes it, in CPU time."""
    after = dict(itertools.pairwise(arguments))
    plate, since, until = (after.get(name) for name in ("--plate", "--since", "--until"))
    began = time.process_time()
    with VisitLog(folder) as log:
        log.newest(Query.parse(plate, "--near" in arguments, since, until), 50)
    return time.process_time() - began


def measure(folder: Path, *arguments: str) -> tuple[int, float, float, float]:
    """Lines printed, CPU seconds, wall seconds and peak MB."""
    command = [sys.executable, "-m", "edge_lpr", *arguments, "--data-dir", str(folder)]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        lines = sum(1 for _ in child.stdout)
        _, code, used = os.wait4(child.pid, 0)
    if code:
        raise RuntimeError(f"{arguments} failed")
    cpu, wall = used.ru_utime + used.ru_stime, time.perf_counter() - began
    return lines, round(cpu, 2), round(wall, 2), round(used.ru_maxrss / 1024)


def main() -> None:
    if sys.argv[1:2] == ["fill"]:  # in a process of its own: children inherit its peak memory
        return fill(Path(sys.argv[2]), int(sys.argv[3]))
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        subprocess.run([sys.executable, "-m", __spec__.name, "fill", name, str(count)], check=True)
        commands = [("log", *s, *(("--format", "json") if s else ())) for s in SEARCHES]
        rows = [
            (" ".join(command), *min((measure(Path(name), *command) for _ in range(3)), key=_wall))
            for command in commands
        ]
        pages = [(" ".join(s), round(1000 * search_seconds(Path(name), s), 1)) for s in SEARCHES]
        for command in ("log --format json", "log --format csv", "forget WXY1234"):
            rows.append((command, *measure(Path(name), *command.split())))
    print(machine())
    print_table("The newest 50 matches, without start-up", ["Search", "CPU ms"], pages)
    return print_table(f"{count:,} visits", ["Command", "Lines", "CPU s", "Wall s", "MB"], rows)


def _wall(measured: tuple[int, float, float, float]) -> float:
    return measured[2]


if __name__ == "__main__":
    main()
