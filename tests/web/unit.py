"""A unit for the page to show: a real log and lists, and a status that the test feeds."""

import socket
import time
import uuid
from dataclasses import dataclass
from functools import cache

from edge_lpr.config import Config, load_config
from edge_lpr.images import encode_jpeg
from edge_lpr.status import Status
from edge_lpr.store.lists import Change, ListName, editing_lists
from edge_lpr.store.writer import VisitWriter
from edge_lpr.types import Frame, Plate, Snapshot, Visit
from edge_lpr.vision.pixels import to_grey
from model_build.render.road import road_scene

PASSWORD = "correct horse ñ"
MARKUP = '<img src=x onerror="window.hacked=1"><b>Ali & Sons</b>'
NOON = 1_800_014_400  # 2027-01-15 12:00 UTC
# One an hour, from noon.
LOGGED = ["WXY1234", "WXY1284", "BMK7392", *(f"JKL{number}" for number in range(1, 28))]

CONFIG = """
unit_id = "front-gate"
data_dir = "data"
source.url = "rtsp://admin:camera-secret@127.0.0.1/stream"
reader.region = "my"
scene.zone = [[0.1, 0.4], [0.9, 0.4], [0.9, 1.0], [0.1, 1.0]]
scene.masks = [[[0, 0], [0.2, 0], [0.2, 0.1]]]
web = {{ password = "{password}", port = {port} }}
"""


@cache
def scene():
    image, (label,) = road_scene(1280, 720, ("WXY 1234",))
    return image, Plate(label.text, 0.987, label.box)


@dataclass
class Unit:
    config: Config
    status: Status
    ids: dict[str, str]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.config.web.port}"

    def show(self, plates=None, to_colour=None):
        image, plate = scene()
        frame = Frame(
            to_grey(image), time.monotonic(), time.time(), to_colour=to_colour or (lambda: image)
        )
        self.status.show(frame, [plate] if plates is None else plates, 0.004)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_unit(folder):
    path = folder / "config.toml"
    path.write_text(CONFIG.format(password=PASSWORD, port=free_port()))
    config = load_config(path)
    image, plate = scene()
    ids = {text: str(uuid.uuid4()) for text in LOGGED}
    with VisitWriter(config.data_dir) as log:
        for hour, text in enumerate(LOGGED):
            seen = NOON + 3600 * hour
            visit = Visit(ids[text], text, 0.97, seen, seen + 2, plate.box, (1280, 720))
            snapshot = Snapshot(encode_jpeg(image), plate.box) if hour < 3 else None
            log.save(
                visit, snapshot, new=True, ended=True, notes=None if hour else {"watch": MARKUP}
            )
    with editing_lists(config.data_dir, time.time()) as lists:
        lists.apply(ListName.allow, [Change("WXY1234", MARKUP)])
    return Unit(config, Status(), ids)
