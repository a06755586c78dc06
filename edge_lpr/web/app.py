"""The page's files, its sessions, and the guards that every route of the API sits behind."""

import json
import zlib

from flask import Blueprint, Flask, Response, jsonify, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import HTTPException, Unauthorized

from edge_lpr.config import Config
from edge_lpr.errors import EdgeLprError, ImageError, SettingError
from edge_lpr.secret import Secret
from edge_lpr.status import Status
from edge_lpr.web.access import SESSION_SECONDS, Access, refuse_other_sites
from edge_lpr.web.fields import text_field
from edge_lpr.web.unit_routes import unit_routes
from edge_lpr.web.visit_routes import visit_routes

# Any route that is not named here needs the password. These hold no data.
OPEN_ROUTES = {"index", "static", "session.sign_in"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # a forgotten plate must not live on in a phone's cache
}


def create_app(config: Config, password: Secret, status: Status) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 4096  # the route that takes photos raises its own
    access = Access(password)
    # Cookies ignore ports, and tunnels put several units on one host name.
    cookie = f"edge_lpr_{zlib.crc32(f'{config.unit_id} {config.data_dir}'.encode()):08x}"

    @app.before_request
    def guard() -> None:
        if request.endpoint not in ("index", "static"):
            refuse_other_sites(request)
        if request.endpoint in OPEN_ROUTES:
            return
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # WSGI gives a header's bytes as Latin-1.
            access.check_password(offered.encode("latin-1"), request.remote_addr or "")
        elif not access.is_open(request.cookies.get(cookie, "")):
            raise Unauthorized("Sign in, or send the password as a Bearer token.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        if response.status_code == Unauthorized.code:
            response.www_authenticate = WWWAuthenticate("Bearer")
        return response

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    for routes in (
        _session_routes(access, cookie),
        unit_routes(config, status),
        visit_routes(config),
    ):
        app.register_blueprint(routes, url_prefix="/api")
    _answer_errors_in_json(app)
    return app


def _session_routes(access: Access, cookie: str) -> Blueprint:
    routes = Blueprint("session", __name__)

    @routes.post("/session")
    def sign_in() -> Response:
        access.check_password(text_field("password").encode(), request.remote_addr or "")
        response = jsonify({})
        response.set_cookie(
            cookie, access.open_session(), SESSION_SECONDS, httponly=True, samesite="Strict"
        )
        return response

    @routes.delete("/session")
    def sign_out() -> Response:
        access.close_session(request.cookies.get(cookie, ""))
        response = jsonify({})
        response.delete_cookie(cookie)
        return response

    return routes


def _answer_errors_in_json(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        body = json.dumps({"error": error.description})
        return Response(body, error.code, error.get_headers(), content_type="application/json")

    @app.errorhandler(EdgeLprError)
    def failed(error: EdgeLprError) -> tuple[Response, int]:
        is_the_requests_fault = isinstance(error, SettingError | ImageError)
        return jsonify(error=str(error)), 400 if is_the_requests_fault else 503
