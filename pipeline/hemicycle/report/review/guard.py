"""Keeping other sites and other users of the machine away from the pages.

The token is the first part of every path. A cookie would also go to every other server on this machine.
"""

import secrets

from flask import Flask, Response, abort, request

_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # `forget` cannot reach a browser's cache
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, token: str) -> None:
    app.config["TRUSTED_HOSTS"] = list(_HOSTS)  # against a site whose name is made to resolve to this machine

    @app.before_request
    def check() -> None:
        own, origin = f"http://{request.host}", request.headers.get("Origin")
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the address that `hemicycle review` printed; it changes at each start")
        if origin != own and (origin or request.method not in ("GET", "HEAD")):
            abort(403, "The request did not come from these pages")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
