"""The client against stand-ins on loopback, for what `poly run` does not do on request."""

import json
import pickle
import socket
import threading
import unittest
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import poly

TOKEN = "secret-token"
STEP = {"seq": 1, "stepKind": "accepted", "state": {}}


def reply(status: int, body: object, *headers: str) -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return "\r\n".join([f"HTTP/1.1 {status} X", *headers, f"Content-Length: {len(data)}", "", ""]).encode() + data


def refusal(status: int, code: str, *headers: str) -> bytes:
    return reply(status, {"error": {"code": code, "message": "Why."}}, *headers)


class StandIn(unittest.TestCase):
    def serve(self, answer: bytes) -> tuple[str, list[tuple[str, str | None]]]:
        """Gives a URL, and a list that gets the path and the Authorization of each request."""
        heard: list[tuple[str, str | None]] = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                heard.append((self.path, self.headers["Authorization"]))
                self.wfile.write(answer)

            def do_POST(self) -> None:
                self.do_GET()

        server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.005,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", heard

    def failure(self, url: str, timeout_seconds: float = 30) -> poly.PolyError:
        with self.assertRaises(poly.PolyError) as caught:
            poly.Client(url, TOKEN, timeout_seconds=timeout_seconds).dispatch("id", "Go")
        self.assertNotIn(TOKEN, str(caught.exception))
        return caught.exception

    def test_no_redirect_is_followed(self) -> None:
        elsewhere, heard_elsewhere = self.serve(reply(200, STEP))
        for status in (301, 302, 303, 307, 308):
            url, heard = self.serve(reply(status, STEP, f"Location: {elsewhere}"))
            self.assertIn("redirect", str(self.failure(url)))
            with self.assertRaisesRegex(poly.UnexpectedReplyError, "redirect"):
                poly.Client(url, TOKEN).caller()
            self.assertEqual(len(heard), 2)
        self.assertEqual(heard_elsewhere, [])

    def test_text_is_escaped_below_the_path_of_the_url(self) -> None:
        url, heard = self.serve(reply(200, {**STEP, "id": "body"}))
        client = poly.Client(f"{url}/behind/proxy/", TOKEN)
        client.dispatch("..", "a/b?\u00e9")
        client.put(b"", owner="a&b +")
        paths = [
            "/behind/proxy/v1/instances/%2E%2E/actions/a%2Fb%3F%C3%A9",
            "/behind/proxy/v1/bodies?owner=a%26b%20%2B",
        ]
        self.assertEqual(heard, [(path, f"Bearer {TOKEN}") for path in paths])

    def test_a_store_that_is_down_is_a_result_and_needs_no_token(self) -> None:
        url, heard = self.serve(reply(503, {"status": "down", "build": "b"}))
        self.assertEqual((poly.Client(url, TOKEN).health().status, heard), ("down", [("/health", None)]))
        with self.assertRaises(poly.BusyError):
            poly.Client(self.serve(refusal(503, "busy"))[0]).health()

    def test_a_failure_says_whether_the_step_is_in_doubt_and_is_not_sent_again(self) -> None:
        for answer, kind, in_doubt in [
            (refusal(503, "busy"), poly.BusyError, False),
            (refusal(503, "closed"), poly.ClosedError, False),
            (refusal(503, "unavailable"), poly.UnavailableError, True),
            (refusal(500, "internal"), poly.InternalError, True),
            (refusal(429, "from-a-later-server"), poly.ServerError, False),
            (reply(502, b"<h1>Bad gateway</h1>"), poly.UnexpectedReplyError, True),
            (reply(200, b"\xff"), poly.UnexpectedReplyError, True),
            (reply(200, {**STEP, "seq": True}), poly.UnexpectedReplyError, True),
            (reply(200, {}), poly.UnexpectedReplyError, True),
            (reply(200, STEP)[:-3], poly.NoAnswerError, True),
            (b"", poly.NoAnswerError, True),
        ]:
            with self.subTest(answer):
                url, heard = self.serve(answer)
                error = self.failure(url)
                self.assertEqual((type(error), error.in_doubt, len(heard)), (kind, in_doubt, 1))

    def test_a_closed_port_is_not_in_doubt_and_a_silent_one_is(self) -> None:
        with socket.socket() as port:
            port.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{port.getsockname()[1]}"
            closed = self.failure(url)
            port.listen()
            silent = self.failure(url, timeout_seconds=0.1)
        self.assertEqual((type(closed), closed.in_doubt), (poly.UnreachableError, False))
        self.assertEqual((type(silent), silent.in_doubt), (poly.NoAnswerError, True))

    def test_https_never_falls_back_to_plain_text(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as port:
            error = self.failure(f"https://127.0.0.1:{port.getsockname()[1]}", timeout_seconds=0.1)
            with port.accept()[0] as connection:
                self.assertNotIn(TOKEN.encode(), connection.recv(2**16))
        self.assertIsInstance(error, poly.UnreachableError)

    def test_an_error_survives_pickling(self) -> None:
        error = pickle.loads(pickle.dumps(self.failure(self.serve(refusal(503, "busy", "Retry-After: 2"))[0])))
        self.assertEqual((type(error), str(error), error.retry_after_seconds), (poly.BusyError, "busy: Why.", 2))

    def test_the_keys_of_a_later_server_are_kept(self) -> None:
        step = poly.Client(self.serve(reply(200, {**STEP, "more": 1}))[0]).dispatch("id", "Go")
        self.assertEqual((step.accepted, step.json["more"]), (True, 1))

    def test_what_cannot_be_sent_is_refused_first_and_shows_no_secret(self) -> None:
        url, heard = self.serve(reply(200, STEP))
        for bad_url in (url.removeprefix("http://"), f"{url}?{TOKEN}", url.replace("//", f"//ada:{TOKEN}@")):
            with self.assertRaisesRegex(ValueError, f"^The URL(?!.*{TOKEN})"):
                poly.Client(bad_url)
        for token in ("", f"{TOKEN}\r\nX-Y: z", f"Bearer {TOKEN}", f"{TOKEN}\u00e9"):
            with self.assertRaisesRegex(ValueError, f"^A token(?!.*{TOKEN})"):
                poly.Client(url, token).caller()
        for value in (float("nan"), Decimal("1.10"), b"bytes"):
            with self.assertRaisesRegex((ValueError, TypeError), "JSON"):
                poly.Client(url).dispatch("id", "Go", {"amount": value})
        self.assertEqual((heard, repr(poly.Client(url, TOKEN))), ([], f"Client({url!r})"))
