"""Runs the checks in order."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from edge_lpr.config import SYSTEM_CONFIG, Config, find_config, load_config
from edge_lpr.doctor import machine, software
from edge_lpr.doctor.finding import Check, Finding
from edge_lpr.errors import SettingError
from edge_lpr.vision.formats import PlateFormats


def examine(
    wanted: Collection[Check], path: Path | None, data_dir: Path | None, source: str | None
) -> Iterator[tuple[Check, Finding]]:
    """A config that does not load is reported whether or not it was asked about."""
    path = find_config(path)
    checks: dict[Check, Callable[[], Finding]] = {
        Check.clock: machine.check_clock,
        Check.temperature: machine.check_temperature,
        Check.throttling: machine.check_throttling,
    }
    try:
        config = load_config(path, {"data_dir": data_dir, "source.url": source})
        PlateFormats(config.reader.region, config.reader.patterns)
    except SettingError as error:
        yield Check.config, Finding("problem", str(error), "docs/configuration.md lists every key.")
    else:
        checks |= _checks_of(config, path, installed=path == SYSTEM_CONFIG and not data_dir)
        if source:  # not the camera that a running service would speak for
            checks[Check.camera] = lambda: software.try_camera(config)
    for check in Check:
        if check in checks and check in wanted:
            yield check, checks[check]()
        elif check in wanted and check is not Check.config:
            yield check, Finding("skipped", "it needs the config")


def _checks_of(
    config: Config, path: Path | None, installed: bool
) -> dict[Check, Callable[[], Finding]]:
    return {
        Check.config: lambda: Finding("ok", str(path or "there is none, so the defaults apply")),
        Check.models: lambda: software.check_models(config.reader),
        Check.service: lambda: software.check_service(config, installed),
        Check.camera: lambda: software.check_camera(config, installed),
        Check.disk: lambda: machine.check_disk(config.data_dir),
    }
