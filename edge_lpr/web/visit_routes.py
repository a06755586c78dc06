"""The API's routes for the visit log: searching, pictures and corrections."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, request, url_for
from werkzeug.exceptions import BadRequest, NotFound

from edge_lpr.config import Config
from edge_lpr.store.live_lists import LiveLists
from edge_lpr.store.query import Query
from edge_lpr.store.schema import Record
from edge_lpr.store.visit_log import VisitLog
from edge_lpr.web.fields import flag_parameter, number_parameter, text_field

DEFAULT_LIMIT, MAX_LIMIT = 24, 500
SEARCH_PARAMETERS = {"plate", "near", "since", "until", "limit", "before"}


def visit_routes(config: Config) -> Blueprint:
    routes = Blueprint("visits", __name__)
    lists = LiveLists(config.data_dir)

    def described(records: list[Record]) -> list[dict[str, Any]]:
        lists.refresh()
        return [
            {
                **record.as_json(),
                "picture": record.snapshot and url_for(".picture", visit_id=record.id),
                "lists": lists.describe(record.text),
            }
            for record in records
        ]

    @routes.get("/visits")
    def search() -> dict[str, Any]:
        query, limit = _query(), number_parameter("limit", 1, MAX_LIMIT) or DEFAULT_LIMIT
        with VisitLog(config.data_dir) as log:
            records = log.newest(query, limit + 1, number_parameter("before"))
        return {
            "visits": described(records[:limit]),
            "before": records[limit - 1].seq if len(records) > limit else None,
        }

    @routes.get("/visits/<visit_id>")
    def visit(visit_id: str) -> dict[str, Any]:
        with VisitLog(config.data_dir) as log:
            return described([_found(log.get(visit_id))])[0]

    @routes.patch("/visits/<visit_id>")
    def correct(visit_id: str) -> dict[str, Any]:
        text = text_field("text")
        with VisitLog(config.data_dir, write=True) as log:
            return described([_found(log.correct(visit_id, text))])[0]

    @routes.get("/visits/<visit_id>/picture")
    def picture(visit_id: str) -> Response:
        with VisitLog(config.data_dir) as log:
            path = _found(log.get(visit_id)).snapshot
        if path:
            with suppress(FileNotFoundError):  # the quota may have just taken it
                return Response(path.read_bytes(), mimetype="image/jpeg")
        raise NotFound("This visit has no picture.")

    return routes


def _query() -> Query:
    # A misspelt filter would otherwise give every visit, as if each one matched.
    if unknown := sorted(request.args.keys() - SEARCH_PARAMETERS):
        raise BadRequest(f"Unknown parameter `{unknown[0][:40]}`.")
    typed = request.args.get
    return Query.parse(typed("plate"), flag_parameter("near"), typed("since"), typed("until"))


def _found(record: Record | None) -> Record:
    if record is None:
        raise NotFound("There is no such visit.")
    return record
