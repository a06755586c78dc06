"""Queues each message for every destination that wants it, and runs their couriers."""

import time
from collections import OrderedDict

import msgspec

from edge_lpr.config import Config
from edge_lpr.errors import SettingError
from edge_lpr.outputs.courier import Courier, Transport
from edge_lpr.outputs.messages import Message
from edge_lpr.status import Status
from edge_lpr.store.outbox import Outbox, Parcel
from edge_lpr.types import Visit

FINISH_S = 5.0  # how long a stop waits for messages to leave
PICTURES_KEPT = 8
STOCK_HOST_NAMES = ("raspberrypi", "localhost")


class Dispatch:
    def __init__(self, config: Config, status: Status) -> None:
        self._outbox = Outbox(config.data_dir, status)
        # Only a fresh message is shown with its picture, so pictures need not be on disk.
        self._pictures: OrderedDict[str, bytes] = OrderedDict()
        self._keeps_pictures = bool(config.mqtt and config.mqtt.pictures)
        transports = [*self._mqtt(config, status), *_webhooks(config)]
        self._couriers = [Courier(transport, self._outbox, status) for transport in transports]

    def start(self) -> None:
        for courier in self._couriers:
            courier.start()

    def send(self, visit: Visit, message: Message, picture: bytes | None = None) -> None:
        """Returns once the message is on disk, whatever the network does."""
        if picture and self._keeps_pictures:
            self._pictures[message.fields["message_id"]] = picture
            if len(self._pictures) > PICTURES_KEPT:
                self._pictures.popitem(last=False)
        body = msgspec.json.encode(message)
        wanted = [each for each in self._couriers if each.transport.wants(message.fields["event"])]
        self._outbox.put(
            [Parcel(c.transport.name, visit.id, visit.text, visit.last_seen, body) for c in wanted]
        )
        for courier in wanted:
            courier.wake()

    def close(self) -> None:
        deadline = time.monotonic() + FINISH_S
        for courier in self._couriers:
            courier.finish_by(deadline)
        for courier in self._couriers:
            courier.join()
        self._outbox.close()

    def _mqtt(self, config: Config, status: Status) -> list[Transport]:
        if config.mqtt is None:
            return []
        if config.unit_id in STOCK_HOST_NAMES:
            raise SettingError(
                f"set `unit_id`: two units called {config.unit_id} would push each other off "
                "the broker"
            )
        try:
            from edge_lpr.outputs.mqtt import Mqtt
        except ModuleNotFoundError:
            raise SettingError("[mqtt] needs paho-mqtt: install edge-lpr's mqtt extra") from None
        return [Mqtt(config.mqtt, config.unit_id, status, self._pictures.get)]


def _webhooks(config: Config) -> list[Transport]:
    if not config.webhooks:
        return []
    from edge_lpr.outputs.webhook import Webhook
    from edge_lpr.vision.formats import PlateFormats

    if len({settings.name for settings in config.webhooks}) < len(config.webhooks):
        raise SettingError("give each of the [[webhooks]] a `name` of its own")
    formats = PlateFormats(config.reader.region, config.reader.patterns)
    return [Webhook(settings, formats) for settings in config.webhooks]
