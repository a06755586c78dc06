"""Drives the outputs as the service does, with visits made to order."""

import time
import uuid
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from edge_lpr.config import load_config
from edge_lpr.outputs.hub import Outputs
from edge_lpr.status import Status
from edge_lpr.store.lists import ListName, checked_change, editing_lists
from edge_lpr.types import Box, Frame, Plate, Sighting, Snapshot, Visit, VisitEvent

SECRET = "whsec_" + "c2VjcmV0" * 4
ZONE = "[scene]\nzone = [[0, 0], [1, 0], [1, 1], [0, 1]]\n"
GATE = "[gate]\npin = 17\npulse_s = 0.05\n"
IMAGE = np.full((360, 640), 90, np.uint8)
BOX = Box(260, 200, 120, 28)
JPEG = b"\xff\xd8 a picture \xff\xd9"


def put_on_list(folder, name, *plates, note=None, valid_from=None, valid_until=None):
    with editing_lists(folder / "data", time.time()) as lists:
        changes = [checked_change(plate, note, valid_from, valid_until) for plate in plates]
        lists.apply(ListName(name), changes)


def mqtt_table(broker):
    return f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}\n'


def webhook_table(receiver, url=None):
    return f'[[webhooks]]\nurl = "{url or receiver.url}"\nsecret = "{SECRET}"\n'


def write_config(folder, tables, unit_id="north"):
    folder.mkdir(exist_ok=True)
    path = folder / "config.toml"
    path.write_text(f'unit_id = "{unit_id}"\ndata_dir = "data"\n{tables}')
    return path


def pulses(pin):
    return sum(change.state for change in pin.states[1:])


@contextmanager
def running(folder, tables="", *, live=True, unit_id="north"):
    unit = Unit(load_config(write_config(folder, tables, unit_id)), live)
    with unit.outputs:
        yield unit


class Unit:
    def __init__(self, config, live):
        self.status, self.live, self.notes = Status(), live, []
        self.outputs = Outputs(config, live, self.status, lambda *note: self.notes.append(note))

    def noted(self, visit, key="gate"):
        return [text for id, name, text in self.notes if (id, name) == (visit.id, key)]

    def problem(self, part):
        return self.status.health().problems.get(part, "")

    def show(self, texts, confidence=0.99, lag=0.0, image=IMAGE, fps=10, **facts):
        """A frame for each text. The last text is the vote, which is known from the third."""
        now = time.time()
        visit = Visit(str(uuid.uuid4()), texts[-1], confidence, now, now, BOX, (640, 360))
        visit, readings = replace(visit, live=self.live, **facts), {}
        start = time.monotonic() - lag
        for index, text in enumerate(texts):
            readings = {**readings, text: (*readings.get(text, ()), confidence)}
            visit = replace(visit, readings=readings, frames=index + 1, last_seen=now + index / fps)
            if index >= 2:
                frame = Frame(image, start + index / fps, visit.last_seen, live=self.live)
                self.outputs.on_frame(frame, [Sighting(visit, Plate(text, confidence, visit.box))])
        return visit

    def visit(self, text, **facts):
        visit = self.show([text] * 6, **facts)
        self.outputs.on_event(VisitEvent("confirmed", visit, Snapshot(JPEG, BOX)))
        self.outputs.on_event(VisitEvent("ended", visit))
        return visit
