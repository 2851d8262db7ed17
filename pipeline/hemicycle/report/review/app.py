"""The routes of `hemicycle review`: the report's pages, and what editing adds to them."""

from dataclasses import asdict
from pathlib import Path

from flask import Blueprint, Flask, Response, redirect, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as Redirection

from hemicycle.archive.by_session import Row
from hemicycle.core.storage import Location
from hemicycle.errors import HemicycleError, UsageError
from hemicycle.identity.history import history
from hemicycle.report.overview import Overview
from hemicycle.report.pages import render
from hemicycle.report.people import Sample
from hemicycle.report.review.choices import choices
from hemicycle.report.review.edits import read_edit
from hemicycle.report.review.guard import guard
from hemicycle.report.review.playing import playing_routes
from hemicycle.report.review.queue import Queue
from hemicycle.report.review.snapshot import Snapshot, Snapshots
from hemicycle.report.session import session_facts
from hemicycle.report.transcript import transcript_script
from hemicycle.report.voices import clearest_stretches, middle

_ASSETS = Path(__file__).parents[1] / "assets"
_LARGEST_EDIT = 1 << 16  # bytes
_SESSIONS_SEARCHED = 5  # for a person's face
_SAMPLE_SECONDS = 10  # of a person, in the queue


def review_app(root: Location, token: str) -> Flask:
    """Every address begins with the token."""
    app = Flask(__name__, static_folder=_ASSETS, static_url_path=f"/{token}/assets")
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_EDIT
    guard(app, token)
    snapshots = Snapshots(root)
    for routes in (_page_routes, _editing_routes, playing_routes):
        app.register_blueprint(routes(snapshots), url_prefix=f"/{token}")

    @app.errorhandler(HemicycleError)
    def refused(error: HemicycleError) -> Response:
        return Response(str(error), 409 if isinstance(error, UsageError) else 503, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    return app


def _page_routes(snapshots: Snapshots) -> Blueprint:
    routes = Blueprint("pages", __name__)

    def page(snapshot: Snapshot, template: str, facts: Row) -> bytes:
        return render(template, facts | {"review": {"version": snapshot.version}})

    @routes.get("/")
    def top() -> Redirection:
        return redirect("index.html")

    @routes.get("/index.html")
    def index() -> bytes:
        snapshot = snapshots.current()
        overview = Overview(snapshot.archive, snapshot.archive.days(), snapshot.people)
        return page(snapshot, "index.html", overview.archive_facts())

    @routes.get("/people/<int:number>.html")
    def person(number: int) -> bytes | Redirection:
        snapshot = snapshots.current()
        if (merged := snapshot.roster.resolve(number)) != number:
            return redirect(f"{merged}.html")
        speakers = snapshot.longest_speakers(number)
        overview = Overview(snapshot.archive, {row["session"] for row in speakers}, snapshot.people)
        return page(snapshot, "person.html", overview.person_facts(number, _sample(snapshot, speakers)))

    @routes.get("/sessions/<name>.html")
    def session_page(name: str) -> bytes:
        snapshot = snapshots.current()
        session = snapshot.session_named(name)
        stored, data = snapshot.session(session), snapshot.session_data(session)
        return page(snapshot, "session.html", session_facts(stored, data, len(snapshot.words(session)) > 0))

    @routes.get("/transcripts/<name>.js")
    def transcript(name: str) -> Response:
        snapshot = snapshots.current()
        return Response(transcript_script(snapshot.words(snapshot.session_named(name))), mimetype="text/javascript")

    @routes.get("/<any(queue, history):name>.html")
    def tool(name: str) -> bytes:
        return page(snapshots.current(), f"review/{name}.html", {"data": None})

    return routes


def _editing_routes(snapshots: Snapshots) -> Blueprint:
    routes = Blueprint("editing", __name__)
    queue = Queue(snapshots.root)

    @routes.post("/edits")
    def edit() -> Row:
        wanted = read_edit(request.get_data())
        with snapshots.editing:
            change = wanted.apply(snapshots.root.uri)
        return {
            "number": change.number,
            "text": " ".join(str(change).splitlines()),
            "version": snapshots.current().version,
        }

    @routes.get("/version.json")
    def version() -> Row:
        return {"version": snapshots.current().version}

    @routes.get("/sessions/<session>.json")
    def session_data(session: str) -> Row:
        return snapshots.current().session_data(session)

    @routes.get("/choices.json")
    def names() -> Row:
        return choices(snapshots.current())

    @routes.get("/queue.json")
    def items() -> Row:
        return queue.items(snapshots.current(), request.args.get("kind") or None, request.args.get("session") or None)

    @routes.get("/samples/<int:person>.json")
    def sample(person: int) -> Row:
        """A stretch in which to hear the person, from the session and the speaker asked for if they are theirs."""
        snapshot, asked = snapshots.current(), (request.args.get("session"), request.args.get("speaker", type=int))
        speakers = snapshot.longest_speakers(person)
        speakers.sort(key=lambda row: (row["session"] != asked[0], asked != (row["session"], row["speaker"])))
        session, speaker = snapshot.session(speakers[0]["session"]), speakers[0]["speaker"]
        start, end = middle(clearest_stretches(session.turns)[speaker], _SAMPLE_SECONDS)
        face = snapshot.samples(session)[speaker].face
        return {"session": session.id, "start": start, "end": end, "face": face}

    @routes.get("/history.json")
    def decisions() -> list[Row]:
        return [asdict(item) | {"time": item.time.isoformat()} for item in history(snapshots.current().archive)]

    return routes


def _sample(snapshot: Snapshot, speakers: list[Row]) -> Sample:
    sessions = ((snapshot.session(row["session"]), row["speaker"]) for row in speakers[:_SESSIONS_SEARCHED])
    return Sample.combined(snapshot.samples(session)[speaker] for session, speaker in sessions)
