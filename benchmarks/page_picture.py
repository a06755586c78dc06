"""Takes docs/images/page.png: the real service on a rendered clip.

Run: python -m benchmarks.page_picture
"""

import io
import tempfile
import time
from pathlib import Path

import PIL.Image

from edge_lpr.config import load_config
from edge_lpr.demo import DEMO_CLIP
from edge_lpr.service import run_service
from edge_lpr.status import Status
from edge_lpr.store.lists import Change, ListName, editing_lists
from edge_lpr.types import Frame
from edge_lpr.vision.pixels import to_grey
from edge_lpr.web.server import Page
from model_build.render.road import road_scene
from tests.web.browser import chromium, sign_in
from tests.web.unit import PASSWORD, free_port

PICTURE = Path(__file__).parent.parent / "docs/images/page.png"
SCREENS = (1100, 850), (375, 850)
GAP = 24


def screenshots(data_dir: str) -> list[PIL.Image.Image]:
    port = free_port()
    settings = {"unit_id": "front-gate", "data_dir": data_dir, "reader.region": "my"}
    run_service(load_config(None, {**settings, "source.url": str(DEMO_CLIP)}))
    zone = [[0.27, 0.55], [0.73, 0.55], [0.93, 0.98], [0.07, 0.98]]
    web = {"password": PASSWORD, "port": port}
    config = load_config(None, {**settings, "scene.zone": zone, "web": web})
    with editing_lists(config.data_dir, time.time()) as lists:
        lists.apply(ListName.allow, [Change("WXY1234", "Unit 12")])

    scene, status, pictures = road_scene(1280, 720, ("WXY 1234",))[0], Status(), []
    frame = Frame(to_grey(scene), 0, time.time(), to_colour=lambda: scene)
    plates = config.reader.build().read(frame.image)
    with Page(config, status), chromium() as browser:
        for (width, height), section in zip(SCREENS, ("live", "visits"), strict=True):
            page = browser.new_page(viewport={"width": width, "height": height}, locale="en-GB")
            page.goto(f"http://127.0.0.1:{port}/#{section}")
            sign_in(page, PASSWORD)
            page.locator(".visit img").first.wait_for()
            status.show(frame, plates, None)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            pictures.append(PIL.Image.open(io.BytesIO(page.screenshot())))
    return pictures


def main() -> None:
    with tempfile.TemporaryDirectory() as data_dir:
        desktop, phone = screenshots(data_dir)
    size = desktop.width + phone.width + 3 * GAP, desktop.height + 2 * GAP
    both = PIL.Image.new("RGB", size, "#cfd6de")
    both.paste(desktop, (GAP, GAP))
    both.paste(phone, (desktop.width + 2 * GAP, GAP))
    PICTURE.parent.mkdir(exist_ok=True)
    both.quantize(method=PIL.Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
