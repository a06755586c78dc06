import re
import tomllib

import pytest
from playwright.sync_api import expect

from edge_lpr.images import encode_jpeg
from edge_lpr.web.server import Page
from tests.web.browser import CHROMIUM, chromium, sign_in
from tests.web.unit import LOGGED, MARKUP, PASSWORD, scene

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
expect.set_options(timeout=20_000)

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(params=SCREENS)
def page(request, browser, unit):
    """At the sign-in form. Any script error, blocked style or outside request fails the test."""
    faults, urls = [], []
    with (
        Page(unit.config, unit.status),
        browser.new_context(timezone_id="Asia/Kuala_Lumpur", **SCREENS[request.param]) as context,
    ):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.on("request", lambda sent: urls.append(sent.url))
        page.goto(unit.url)
        yield page
    assert not faults
    assert all(url.startswith((unit.url, "data:")) for url in urls)


def go_to(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_signing_in_aiming_and_health(page, unit):
    sign_in(page, "not the password")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    sign_in(page, PASSWORD)
    expect(page.locator("#live-notice")).to_contain_text("Waiting for the camera")

    unit.show()
    x, y, width, _ = scene()[1].box
    expect(page.locator("#live-plates")).to_contain_text(re.compile(rf"{width} pxSharpness\d+"))
    expect(page.locator("#live-picture")).to_have_js_property("naturalWidth", 960)
    expect(page.locator("polygon.zone")).to_have_attribute("points", re.compile("^0.1,0.4 "))
    screen, box = (page.locator(name).bounding_box() for name in ("#live-picture", ".box"))
    assert (box["x"] - screen["x"]) / screen["width"] == pytest.approx(x / 1280, abs=0.005)
    assert (box["y"] - screen["y"]) / screen["height"] == pytest.approx(y / 720, abs=0.005)
    assert_fits(page)

    unit.show(plates=[])
    expect(page.locator(".box")).to_have_count(0)
    expect(page.locator("#live-plates")).to_contain_text("WXY1234")

    page.get_by_role("button", name="Draw a zone").click()
    corners = [0.2, 0.5], [0.8, 0.5], [0.5, 0.9]
    for across, down in corners:
        at = {"x": across * screen["width"], "y": down * screen["height"]}
        page.locator("#screen").click(position=at)
    zone = tomllib.loads(page.locator("#zone-text").inner_text())["zone"]
    assert zone == [pytest.approx(corner, abs=0.011) for corner in corners]

    unit.status.report("store", f"the disk is full {MARKUP}")
    go_to(page, "Health")
    expect(page.locator("#problems")).to_have_text(f"store: the disk is full {MARKUP}")
    expect(page.locator("#state")).to_have_text("1 problem")
    assert_fits(page)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert "WXY1234" not in page.locator("body").text_content()


def test_searching_and_correcting(page):
    sign_in(page, PASSWORD)
    go_to(page, "Visits")
    plates = page.locator("#results .plate")
    page.get_by_role("button", name="Show older").click()
    expect(plates).to_have_text(LOGGED[::-1])

    page.get_by_label("From").fill("2027-01-15T20:00")  # noon UTC, where the browser is
    page.get_by_label("To", exact=True).fill("2027-01-15T21:00")
    page.get_by_role("button", name="Search").click()
    expect(plates).to_have_text(["WXY1284", "WXY1234"])
    expect(page.locator("#results img").first).to_have_js_property("naturalWidth", 1280)
    assert_fits(page)

    expect(page.locator("#results .note")).to_have_text(MARKUP)
    plates.last.click()
    expect(page.get_by_role("dialog").get_by_text(MARKUP)).to_have_count(2)
    assert page.evaluate("window.hacked") is None
    page.get_by_role("button", name="Close").click()

    plates.first.click()
    dialog = page.get_by_role("dialog")
    for typed, answer in [("?!", "is not a plate"), ("wxy 1289", "Read asWXY1284")]:
        dialog.get_by_role("textbox").fill(typed)
        dialog.get_by_role("button", name="Correct").click()
        expect(dialog).to_contain_text(answer)
    page.get_by_role("button", name="Close").click()
    expect(plates).to_have_text(["WXY1289", "WXY1234"])

    page.get_by_role("searchbox").fill("wxy1239")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#results")).to_have_text("No visits match.")
    page.get_by_label("Near matches").check()
    page.get_by_role("button", name="Search").click()
    expect(plates).to_have_text(["WXY1289", "WXY1234"])

    page.context.clear_cookies()  # as when the service restarts
    go_to(page, "Live")
    expect(page.get_by_label("Password")).to_be_visible()


def test_trying_a_photo(page):
    def upload(name, content):
        page.locator("#photo").set_input_files({"name": name, "mimeType": "", "buffer": content})

    sign_in(page, PASSWORD)
    go_to(page, "Try a photo")
    upload("notes.jpg", b"words")
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg: not a picture")
    upload("car.jpg", encode_jpeg(scene()[0]))
    expect(page.locator("#try-plates .plate")).to_have_text(["WXY1234"])
    expect(page.locator("#sheet")).to_have_js_property("naturalWidth", 1280)
    assert_fits(page)
