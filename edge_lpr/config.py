"""The service's settings: one typed TOML file. docs/configuration.md describes each key."""

import os
import re
import socket
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, field

from edge_lpr.errors import SettingError
from edge_lpr.outputs.settings import GateSettings, MqttSettings, WatchSettings, WebhookSettings
from edge_lpr.secret import Address
from edge_lpr.web.settings import WebSettings

if TYPE_CHECKING:
    from edge_lpr.vision.plate_reader import PlateReader

SYSTEM_CONFIG = Path("/etc/edge-lpr/config.toml")
SYSTEM_DATA_DIR = Path("/var/lib/edge-lpr")

Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]
Side: TypeAlias = Annotated[int, Meta(ge=64, le=8192, multiple_of=2)]
# Corners as shares of the frame's width and height, from its top left.
Polygon: TypeAlias = Annotated[tuple[tuple[Share, Share], ...], Meta(min_length=3)]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SourceConfig(Section, frozen=True):
    url: Address = Address("picamera")
    rotation: Literal[0, 90, 180, 270] = 0  # clockwise
    # The size and rate asked of a Pi or USB camera.
    width: Side = 1920
    height: Side = 1080
    fps: Annotated[float, Meta(ge=1, le=120)] = 15
    # The Pi camera alone.
    camera: Annotated[int, Meta(ge=0)] = 0
    max_shutter_us: Annotated[int, Meta(ge=50, le=100_000)] = 2000
    focus_m: Annotated[float, Meta(ge=0.05, le=1000)] = 5
    noir: bool = False


class ReaderConfig(Section, frozen=True):
    region: str | None = None
    engine: Literal["neural", "classic"] = "neural"
    threads: Annotated[int, Meta(ge=1, le=64)] = 1
    models: Path | None = None
    patterns: tuple[str, ...] = ()
    min_confidence: Share | None = None

    def build(self) -> "PlateReader":
        from edge_lpr.vision.plate_reader import PlateReader

        return PlateReader(**msgspec.structs.asdict(self))


class SceneConfig(Section, frozen=True):
    zone: Polygon | None = None
    masks: tuple[Polygon, ...] = ()
    skip_still: bool = True

    def __post_init__(self) -> None:
        corners = self.zone or ()
        edges = zip(corners, corners[1:] + corners[:1], strict=True)
        if corners and abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) < 1e-6:
            raise ValueError("`zone` encloses nothing: list its corners in order round its edge")


class VisitsConfig(Section, frozen=True):
    min_frames: Annotated[int, Meta(ge=1, le=16)] = 3
    gone_after_s: Annotated[float, Meta(ge=0.5, le=3600)] = 10
    hidden_for_s: Annotated[float, Meta(ge=0, le=86400)] = 20


class StoreConfig(Section, frozen=True):
    snapshots: bool = True
    snapshot_quota_mb: Annotated[float, Meta(gt=0, le=1e8)] = 4000
    retention_days: Annotated[float, Meta(gt=0, le=36500)] | None = None
    plates_in_journal: bool = False


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", socket.gethostname())[:64] or "edge-lpr"


def _default_data_dir() -> Path:
    if os.path.exists(SYSTEM_DATA_DIR):  # noqa: PTH110 - this one never raises
        return SYSTEM_DATA_DIR
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "edge-lpr"


class Config(Section, frozen=True):
    unit_id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}\Z")] = field(
        default_factory=_host_name
    )
    data_dir: Path = field(default_factory=_default_data_dir)
    source: SourceConfig = SourceConfig()
    reader: ReaderConfig = ReaderConfig()
    scene: SceneConfig = SceneConfig()
    visits: VisitsConfig = VisitsConfig()
    store: StoreConfig = StoreConfig()
    gate: GateSettings | None = None
    watch: WatchSettings = WatchSettings()
    mqtt: MqttSettings | None = None
    webhooks: tuple[WebhookSettings, ...] = ()
    web: WebSettings | None = None

    def __post_init__(self) -> None:
        if self.gate and not (self.gate.direction or self.scene.zone):
            raise ValueError(
                "a gate needs `scene.zone` or `gate.direction`, or a passing car would open it"
            )


def find_config(path: Path | None = None) -> Path | None:
    """The file that was named, or that $EDGE_LPR_CONFIG names, or the installed service's."""
    if named := path or os.environ.get("EDGE_LPR_CONFIG"):
        return Path(named)
    try:
        return SYSTEM_CONFIG if SYSTEM_CONFIG.exists() else None
    except PermissionError:
        return SYSTEM_CONFIG  # reading it will say what to do


def load_config(path: Path | None = None, overrides: dict[str, Any] | None = None) -> Config:
    """`overrides` maps keys such as `reader.region` to values; None leaves a key alone."""
    path = find_config(path)
    table = _read_toml(path) if path else {}
    for key, value in (overrides or {}).items():
        section, _, name = key.rpartition(".")
        if value is not None:
            target = table.setdefault(section, {}) if section else table
            if isinstance(target, dict):
                target[name] = str(value.absolute()) if isinstance(value, Path) else value
    return _convert(table, path)


def find_data_dir(data_dir: Path | None = None, config: Path | None = None) -> Path:
    """The folder that was named, or else the one that the config gives."""
    return data_dir.absolute() if data_dir else load_config(config).data_dir


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except PermissionError:
        raise SettingError(f"may not read {path}: use sudo, or join the file's group") from None
    except OSError as error:
        raise SettingError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingError(f"{path} is not UTF-8 text") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path} is not valid TOML: {error}") from None


def _convert(table: dict[str, Any], path: Path | None) -> Config:
    folder = path.absolute().parent if path else Path.cwd()

    def from_text(kind: type, value: Any) -> Any:
        if not isinstance(value, str) or not value:
            raise ValueError("Expected text in quotes, not empty")
        return folder / Path(value).expanduser() if kind is Path else kind(value)

    try:
        return msgspec.convert(table, Config, dec_hook=from_text)
    except msgspec.ValidationError as error:
        raise SettingError(f"{path or 'settings'}: {_name_the_key(str(error))}") from None


def _name_the_key(message: str) -> str:
    problem, _, place = message.partition(" - at `$.")
    key = place.rstrip("`")
    if found := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", problem):
        word = "unknown" if "unknown" in found[1] else "missing"
        return f"{word} key `{key}{'.' if key else ''}{found[2]}`"
    problem = problem.replace(" | null", "").replace("Invalid enum value", "cannot be")
    return f"`{key}`: {problem}" if key else problem
