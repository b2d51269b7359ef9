"""The review server: who may use it, and what its pages may do."""

from __future__ import annotations

import gc
import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Flask, Response, abort, g, request
from werkzeug.serving import BaseWSGIServer, make_server

from autograder.errors import GraderFault, UsageError
from autograder.gradebook import Conflict, Gradebook
from autograder.review.actions import actions
from autograder.review.publisher import Publisher
from autograder.review.views import views

HOST = "127.0.0.1"

_HEADERS = {
    # Style attributes are for MathML's tables. With these sources, they cannot fetch anything.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(folder: Path, token: str, publisher: Publisher) -> Flask:
    """Every path starts with the token. A cookie would also go to other servers on this host."""
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1_000_000)
    app.register_blueprint(views, url_prefix=f"/{token}")
    app.register_blueprint(actions, url_prefix=f"/{token}")

    @app.before_request
    def admit() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the address that `autograder review` printed. It is new each time.")
        g.book, g.publisher = Gradebook.open(folder), publisher

    @app.after_request
    def finish(response: Response) -> Response:
        if request.method == "POST" and response.status_code == 200:
            publisher.notify()
        response.headers.update(_HEADERS)
        return response

    @app.teardown_request
    def close(_: BaseException | None) -> None:
        if book := g.pop("book", None):
            book.close()

    @app.errorhandler(UsageError)
    @app.errorhandler(GraderFault)
    def refuse(error: Exception) -> Response:
        status = {Conflict: 409, GraderFault: 500}.get(type(error), 400)
        return Response(str(error), status, mimetype="text/plain")

    return app


@contextmanager
def open_server(folder: Path, port: int = 0) -> Iterator[tuple[BaseWSGIServer, str]]:
    """A server that is listening, though not yet serving, and its secret address."""
    Gradebook.open(folder).close()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Or it would log the token.
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used: {error.strerror}.") from error
    with listener, Publisher(folder) as publisher:
        app = create_app(folder, token, publisher)
        gc.freeze()  # Or sweeping the imported libraries would hold up a request now and then.
        with make_server(HOST, port, app, threaded=True, fd=listener.fileno()) as server:
            yield server, f"http://{HOST}:{listener.getsockname()[1]}/{token}/"
