"""The client against the routes that a real `poly run` describes. client.test.ts starts it."""

import inspect
import json
import os
import re
import time
import unittest
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from unittest.mock import patch

import poly
from poly.client import results
from poly.client.transport import Transport

URL = os.environ["SERVER_URL"]
ada = poly.Client(URL, os.environ["PERSON_TOKEN"])
bot = poly.Client(URL, os.environ["AGENT_TOKEN"])
ANY = "ANY"


def routes_of_client() -> set[tuple[str, str]]:
    """Calls each method, and notes where it would have gone."""
    routes = set()

    def note(_: Transport, method: str, path: str, *__: Mapping[str, str] | bytes | None) -> None:
        routes.add((method.lower(), path.partition("?")[0]))
        raise poly.UnreachableError

    with patch.object(Transport, "exchange", note):
        for name, method in inspect.getmembers(ada, inspect.ismethod):
            needed = [ANY for each in inspect.signature(method).parameters.values() if each.default is each.empty]
            with suppress(poly.UnreachableError):
                if not name.startswith("_") and isinstance(result := method(*needed), Iterator):
                    next(result)
    return routes


class Description(unittest.TestCase):
    def test_each_route_has_a_method(self) -> None:
        ours = [(method, re.compile(re.escape(path).replace(ANY, "[^/]+"))) for method, path in routes_of_client()]
        theirs = [(method, path) for path, item in ada.openapi()["paths"].items() for method in item]
        self.assertIn(("get", "/v1/inbox"), theirs)
        lacking = [
            (method, path)
            for method, path in theirs
            if not any(method == each and pattern.fullmatch(path) for each, pattern in ours)
        ]
        self.assertEqual(lacking, [])

    def test_each_key_of_a_reply_is_a_field(self) -> None:
        schemas = ada.openapi()["components"]["schemas"]
        named = {name: kind for name, kind in vars(results).items() if name in schemas}
        self.assertIn("Explanation", named)
        for name, kind in named.items():
            keys = {re.sub("[A-Z]", r"_\g<0>", key).lower() for key in schemas[name]["properties"]}
            self.assertEqual({field.name for field in fields(kind)} - {"json"}, keys, name)


class Gate(unittest.TestCase):
    def test_a_mandate_is_filed_and_an_effect_waits(self) -> None:
        signed = os.environ["MANDATE"]
        self.assertEqual(bot.authority().mandates, [])
        filed = bot.file(signed)
        self.assertEqual((filed.type, filed.by), ("mandate", "ada"))
        for again in (signed.encode(), json.loads(signed)):
            self.assertRaises(poly.ConflictError, ada.file, again)
        (held,) = bot.authority().mandates
        self.assertEqual((held.id, held.body["agent"], held.flaw), (filed.id, "bot", None))

        bot.dispatch_by_key("refunds.Desk", "main", "Ask", {"order": "A", "cents": 6000}, create=True)
        deadline = time.monotonic() + 30
        while not (waiting := ada.inbox().inbox):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        (entry,) = waiting
        self.assertEqual((entry.cause.name, entry.data["cents"], entry.reason), ("bot", 6000, "over-budget:refunds"))
        self.assertIn(f"poly approve {entry.intent}", entry.command or "")
        self.assertEqual([(each.intent, each.command) for each in bot.inbox().inbox], [(entry.intent, None)])

        story = ada.why(entry.intent)
        self.assertEqual((story.status, story.escalation and story.escalation.reason), ("escalated", entry.reason))
        self.assertIn("budget", [opinion.by for moment in story.history for opinion in moment.opinions])
        self.assertEqual([moment.opinions for moment in bot.why(entry.intent).history], [[]])
        self.assertRaises(poly.NotFoundError, ada.why, entry.intent[:8])

    def test_a_forged_record_is_refused(self) -> None:
        with self.assertRaises((poly.BadRequestError, poly.ForbiddenError)):
            ada.file({**json.loads(os.environ["MANDATE"]), "signatures": []})
