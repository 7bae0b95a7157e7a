"""Keeping other sites' pages from using the UI, which has no login and obeys any request."""

from urllib.parse import unquote_plus, urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (reason := refusal(scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


def refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host, is_proxied = headers.get("host", "").lower(), headers.get("x-forwarded-proto") == "https"
    try:
        name, port = urlsplit(f"//{host}").hostname, urlsplit(f"//{host}").port
    except ValueError:
        return "The Host header is not an address."
    # A page whose own name leads here can add that header, but cannot hide the port or its origin.
    if name not in LOOPBACK and not (is_proxied and port != scope["server"][1]):
        return "This UI answers only as 127.0.0.1 or localhost, or behind a proxy with HTTPS."
    own = f"{'https' if is_proxied else 'http'}://{host}"
    is_link = headers.get("sec-fetch-dest") == "document" and "/graphql" not in scope["path"]
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
    if is_foreign or headers.get("origin", own).lower() != own:
        return "This UI takes no requests from other sites' pages."
    if (
        "mutation" in unquote_plus(scope["query_string"].decode("latin-1"))
        and "/graphql" in scope["path"]
    ):
        return "Send a mutation in the body of a POST."
    return None
