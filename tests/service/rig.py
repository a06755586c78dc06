"""Ways to drive the tracker, the store and the whole service in tests."""

import os
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

from benchmarks.service_rig import FPS, BarCodeReader, in_colour
from edge_lpr.config import SceneConfig, VisitsConfig, load_config
from edge_lpr.service import run_service
from edge_lpr.status import Status
from edge_lpr.store.query import Query
from edge_lpr.store.visit_log import VisitLog
from edge_lpr.types import Box, Frame, Snapshot, Visit
from edge_lpr.visits.tracker import Tracker
from edge_lpr.visits.watcher import Watcher
from model_build.render.demo_clip import write_clip

ROOT = Path(__file__).parents[2]
EPOCH = 1_800_000_000.0
COMMAND = [sys.executable, "-m", "benchmarks.service_rig"]


class Watch:
    """Plays pictures to a watcher, in video time."""

    def __init__(self, readings=None, scene=None, resumed=(), reader=None, **settings):
        self.reader = reader or BarCodeReader(readings)
        tracker = Tracker(VisitsConfig(**settings), resumed=resumed)
        self.watcher = Watcher(self.reader, scene or SceneConfig(), tracker)
        self.changes, self.sightings = [], []
        self.time, self.connection, self.wall_offset = 0.0, 0, EPOCH

    def play(self, *parts):
        for image in (image for part in parts for image in part):
            frame = Frame(
                image, self.time, self.wall_offset + self.time, True, True, self.connection
            )
            step = self.watcher.see(frame)
            self.changes += step.changes
            self.sightings += step.sightings
            self.time += 1 / FPS
        return self

    def finish(self, resumable=False):
        self.changes += self.watcher.finish(resumable=resumable)
        return self.visits

    @property
    def visits(self):
        return list({change.visit.id: change.visit for change in self.changes}.values())

    @property
    def events(self):
        return [(change.kind, change.visit.text) for change in self.changes if change.kind]


def a_visit(text="WXY1234", seen=EPOCH, **fields):
    box = Box(10, 20, 80, 24)
    return Visit(str(uuid.uuid4()), text, 0.95, seen, seen + 2, box, (640, 360), **fields)


def a_snapshot(size=2000):
    return Snapshot(os.urandom(size), Box(10, 20, 80, 24))


def keep(keeper, visit, snapshot=None):
    """A whole visit, as the recorder hands it over."""
    for kind, picture in (("confirmed", snapshot), ("ended", None)):
        keeper.save(visit, kind, picture)
        keeper.sent(visit.id)
    return visit


def records(data_dir, query=None):
    with VisitLog(data_dir) as log:
        return list(log.oldest_first(query or Query()))


def texts(data_dir, query=None):
    return [record.text for record in records(data_dir, query)]


def config_for(data_dir, source, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    return load_config(Path(os.devnull), {"data_dir": data_dir, "source.url": str(source), **keys})


def clip(path, *parts):
    write_clip(path, in_colour(image for part in parts for image in part), FPS, quality=20)
    return path


def wait_for(condition, seconds=20):
    """How long it took."""
    began = time.monotonic()
    while not condition():
        assert time.monotonic() - began < seconds, "it did not happen in time"
        time.sleep(0.02)
    return time.monotonic() - began


@contextmanager
def running(config, reader=None, listeners=()):
    """The service, in a thread. Gives its status."""
    status, stop, errors = Status(), threading.Event(), []

    def serve():
        try:
            run_service(
                config, reader or BarCodeReader(), stop=stop, status=status, listeners=listeners
            )
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield status
    finally:
        stop.set()
        thread.join()
        if errors:
            raise errors[0]


@contextmanager
def process(*arguments, **environment):
    child = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"EDGE_LPR_CONFIG": os.devnull} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        yield child
    finally:
        child.kill()
        child.communicate()


def files_holding(folder, *secrets):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if any(secret in path.read_bytes() for secret in secrets)]
