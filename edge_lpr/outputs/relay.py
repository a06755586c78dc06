"""The gate's relay, on a GPIO pin."""

import threading
import time
import warnings

from edge_lpr.errors import SettingError
from edge_lpr.outputs.settings import GateSettings


class Relay:
    """Drives the pin itself. gpiozero's OutputDevice makes a pin an output, which under lgpio is
    low, before it sets the level: that would click an active-low relay at each start.
    """

    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        try:
            from gpiozero import GPIODevice
        except ImportError:
            raise SettingError("the gate needs gpiozero: install python3-gpiozero") from None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # one for each pin library that is not there
                self._device = GPIODevice(settings.pin)
            self._rest()
        except Exception as error:  # each pin library has errors of its own
            raise SettingError(
                f"`gate.pin`: cannot use GPIO {settings.pin} ({error}): it needs a Raspberry Pi, "
                "python3-lgpio, a user in the gpio group, and no other program on that pin"
            ) from None

    def pulse(self) -> None:
        """Returns at once. A pulse that is under way is lengthened, not doubled."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(self._settings.pulse_s, self._end_pulse)
            self._timer.start()  # first, so that nothing can leave the relay on
            self._device.pin.output_with_state(self._settings.active_high)

    def wait(self) -> None:
        """Until the last pulse is over, and has been for long enough to tell it from the next."""
        if timer := self._timer:
            timer.join()
            time.sleep(self._settings.pulse_s)

    def close(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            self._rest()
            self._device.close()

    def _end_pulse(self) -> None:
        with self._lock:
            if self._timer is threading.current_thread():
                self._rest()

    def _rest(self) -> None:
        if self._settings.active_high:
            self._device.pin.output_with_state(False)
        else:
            self._device.pin.input_with_pull("up")
