import base64
import io
import re
from pathlib import Path

import PIL.Image
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edge_lpr.images import encode_jpeg, load_image
from edge_lpr.store.schema import LOG_FILE
from edge_lpr.web.app import create_app
from edge_lpr.web.unit_routes import MAX_UPLOAD_BYTES
from tests.web.unit import LOGGED, MARKUP, PASSWORD, scene


@pytest.fixture
def app(unit):
    return create_app(unit.config, unit.config.web.password, unit.status)


@pytest.fixture
def client(app):
    client = app.test_client()
    assert client.post("/api/session", json={"password": PASSWORD}).status_code == 200
    return client


def api_routes(app):
    return {
        (method, rule.rule)
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule not in ("/", "/static/<path:filename>")
    }


def texts(client, **query):
    return [visit["text"] for visit in client.get("/api/visits", query_string=query).json["visits"]]


def picture_in(data_url):
    return load_image(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer "}, {"Authorization": "Bearer x"}]
)
def test_no_route_gives_data_without_the_password(unit, app, headers):
    unit.show()
    routes = api_routes(app) - {("POST", "/api/session")}
    assert len(routes) == 8
    for number, (method, rule) in enumerate(routes):
        path = rule.replace("<visit_id>", unit.ids["WXY1234"])
        response = app.test_client().open(
            path, method=method, headers=headers, environ_base={"REMOTE_ADDR": f"127.0.0.{number}"}
        )
        assert (response.status_code, list(response.json)) == (401, ["error"]), path


def test_the_open_page_names_neither_the_unit_nor_any_other_site(app):
    page = app.test_client().get("/")
    assert "front-gate" not in page.text
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for path in Path(app.static_folder).iterdir():
        assert not re.search(r"https?://(?!www.w3.org/2000/svg)|innerHTML", path.read_text())


def test_the_page_can_change_nothing_but_a_reading(app):
    assert {route for route in api_routes(app) if route[0] != "GET"} == {
        ("POST", "/api/session"),
        ("DELETE", "/api/session"),
        ("POST", "/api/read"),
        ("PATCH", "/api/visits/<visit_id>"),
    }


def test_every_route_is_documented(app):
    manual = (Path(__file__).parents[2] / "docs/page.md").read_text()
    for method, rule in api_routes(app):
        assert f"`{method} {rule.replace('<visit_id>', 'ID')}`" in manual


def test_programs_send_the_password_as_a_token(app):
    on_the_wire = f"Bearer {PASSWORD}".encode().decode("latin-1")
    assert app.test_client().get("/api/health", headers={"Authorization": on_the_wire}).json["ok"]


def test_signing_out_ends_the_session_on_the_unit(app):
    client = app.test_client(use_cookies=False)
    cookie = client.post("/api/session", json={"password": PASSWORD}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Strict" in cookie
    headers = {"Cookie": cookie.partition(";")[0]}
    assert client.delete("/api/session", headers=headers).status_code == 200
    assert client.get("/api/health", headers=headers).status_code == 401


def test_guessing_is_stopped_but_open_sessions_go_on(app, client):
    guesser = app.test_client()
    guesses = ["wrong"] * 5 + [PASSWORD]
    answers = [guesser.post("/api/session", json={"password": guess}) for guess in guesses]
    assert [answer.status_code for answer in answers] == [401] * 5 + [429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 61
    assert client.get("/api/health").status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost"}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://behind-a-proxy.example"}, 200),
    ],
)
def test_other_sites_are_refused_even_with_the_cookie(unit, client, headers, status):
    path = f"/api/visits/{unit.ids['BMK7392']}"
    assert client.patch(path, json={"text": "AAA1"}, headers=headers).status_code == status
    assert client.get(path).json["text"] == ("AAA1" if status == 200 else "BMK7392")


def test_searching(client):
    assert texts(client, plate="wxy 1234") == ["WXY1234"]
    assert texts(client, plate="WXY*") == ["WXY1284", "WXY1234"]
    assert texts(client, plate="WXY1234", near="true") == ["WXY1284", "WXY1234"]
    assert texts(client, since="2027-01-15T12:30Z", until="2027-01-15T21:30+08:00") == ["WXY1284"]


@pytest.mark.parametrize("limit", [1, 7, 30, 31])
def test_pages_cover_every_visit_once(client, limit):
    found, before = [], ""
    while before is not None:
        page = client.get(f"/api/visits?limit={limit}&before={before}").json
        assert page["visits"]
        found += [visit["text"] for visit in page["visits"]]
        before = page["before"]
    assert found == LOGGED[::-1]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("limit=0", "limit"),
        ("limit=501", "limit"),
        ("before=" + "9" * 30, "before"),
        ("near=maybe", "near"),
        ("since=soon", "soon"),
        ("plates=WXY1", "plates"),
        ("plate=O'Neil!", "not a plate"),
    ],
)
def test_a_bad_search_names_its_fault(client, query, named):
    response = client.get(f"/api/visits?{query}")
    assert response.status_code == 400
    assert named in response.json["error"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(["plate", "since", "until", "limit", "before"]), st.text()))
def test_no_search_is_a_server_error(client, query):
    assert client.get("/api/visits", query_string=query).status_code in (200, 400)


def test_a_visit_has_its_picture_and_its_list_entries(unit, client):
    visit = client.get(f"/api/visits/{unit.ids['WXY1234']}").json
    assert [(entry["list"], entry["note"]) for entry in visit["lists"]] == [("allow", MARKUP)]
    picture = client.get(visit["picture"])
    assert picture.data == encode_jpeg(scene()[0])
    assert picture.headers["Cache-Control"] == "no-store"
    Path(visit["snapshot"]).unlink()
    assert client.get(visit["picture"]).status_code == 404
    assert client.get(f"/api/visits/{unit.ids['JKL1']}").json["picture"] is None
    assert client.get("/api/visits/unknown").status_code == 404


def test_corrections_keep_the_first_reading(unit, client):
    path = f"/api/visits/{unit.ids['WXY1284']}"
    client.patch(path, json={"text": "wxy 1289"})
    visit = client.patch(path, json={"text": "wxy-1288"}).json
    assert (visit["text"], visit["original_text"]) == ("WXY1288", "WXY1284")
    assert texts(client, plate="WXY1288") == ["WXY1288"]


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{}", b'{"text": 5}', b'{"text": ""}', b'{"text": "\xff"}', b"[" * 4000]
)
def test_a_bad_correction_changes_nothing(unit, client, body):
    path = f"/api/visits/{unit.ids['WXY1284']}"
    assert client.patch(path, data=body, content_type="application/json").status_code == 400
    assert client.patch(path, data={"text": "A1"}).status_code == 415
    assert client.get(path).json["original_text"] is None


def test_a_damaged_log_is_named_and_the_rest_still_works(unit, client):
    (unit.config.data_dir / LOG_FILE).write_bytes(b"rubbish" * 1000)
    response = client.get("/api/visits")
    assert response.status_code == 503
    assert "damaged" in response.json["error"]
    assert client.get("/api/live").status_code == 200


def test_health_has_the_problems_and_no_password(unit, client):
    unit.status.report("source", "no frames")
    response = client.get("/api/health")
    assert (response.json["ok"], response.json["problems"]) == (False, {"source": "no frames"})
    assert response.json["source"] == "rtsp://127.0.0.1"
    assert not re.search("camera-secret|horse", response.text)


def test_the_live_view_has_the_frame_its_plates_and_the_zone(unit, client):
    assert client.get("/api/live").json["frame"] is None
    unit.show()
    live = client.get("/api/live").json
    (plate,) = live["frame"]["plates"]
    assert (plate["text"], plate["box"]) == ("WXY1234", list(scene()[1].box))
    assert picture_in(live["frame"]["picture"]).shape == (540, 960, 3)
    assert live["zone"][0] == [0.1, 0.4]
    assert client.get(f"/api/live?after={live['frame']['number']}").json["frame"] is None


def test_trying_a_photo_reads_it_and_logs_nothing(client):
    result = client.post("/api/read", data=encode_jpeg(scene()[0])).json
    assert [plate["text"] for plate in result["plates"]] == ["WXY1234"]
    assert picture_in(result["stages"]).shape[0] > 720
    assert texts(client, limit=500) == LOGGED[::-1]


def test_unusable_photos_are_refused_with_the_reason(client):
    def refusal(data):
        response = client.post("/api/read?name=car.png", data=data)
        return f"{response.status_code} {response.json['error']}"

    huge = io.BytesIO()
    PIL.Image.new("1", (9000, 9000)).save(huge, "PNG")
    assert refusal(b"") == "400 car.png: the file is empty"
    assert refusal(b"words").startswith("400 car.png: not a picture")
    assert refusal(huge.getvalue()).startswith("400 car.png: the picture is too large")
    assert refusal(bytes(MAX_UPLOAD_BYTES + 1)) == "413 The limit for a photo is 25 MB."
