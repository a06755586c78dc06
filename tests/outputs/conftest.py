from contextlib import closing

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from edge_lpr.outputs import courier
from tests.outputs.servers import MOSQUITTO, Broker, Receiver


@pytest.fixture
def pin(monkeypatch):
    """GPIO 17 of a mock Pi."""
    factory = MockFactory()
    monkeypatch.setattr(Device, "pin_factory", factory)
    yield factory.pin(17)
    factory.reset()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(courier, "FIRST_RETRY_S", 0.02)
    monkeypatch.setattr(courier, "LONGEST_RETRY_S", 0.2)
    monkeypatch.setattr(courier, "IDLE_S", 0.1)


@pytest.fixture
def broker(tmp_path_factory, quick_retries):
    """Not yet started."""
    if not MOSQUITTO:
        pytest.skip("mosquitto is not installed")
    with closing(Broker(tmp_path_factory.mktemp("broker"))) as broker:
        yield broker


@pytest.fixture
def receiver(quick_retries):
    """Not yet started."""
    with closing(Receiver()) as receiver:
        yield receiver
