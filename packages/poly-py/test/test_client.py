"""The client against a real `poly run`, which client.test.ts starts."""

import os
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import MappingProxyType

import poly

URL = os.environ["SERVER_URL"]
ada = poly.Client(URL, os.environ["PERSON_TOKEN"])
bot = poly.Client(URL, os.environ["AGENT_TOKEN"])

AWKWARD = ["a/b", "..", ".", "a?b=c&d#e", "100%", "%2F", "a b+c", 'say "hi"\\', "caf\u00e9 \U0001f600", "a\r\nX-Y: z"]
LARGE = {"order": "large", "cents": 25_000}


def new_desk() -> str:
    return ada.create("refunds.Desk").id


class Steps(unittest.TestCase):
    def test_a_key_creates_once(self) -> None:
        first, again = (ada.create("refunds.Desk", key="once") for _ in range(2))
        self.assertEqual((first.created, again.created, again.id), (True, False, first.id))
        self.assertEqual((first.seq, first.state["phase"]), (0, "Idle"))

    def test_a_rejection_is_a_result(self) -> None:
        desk = new_desk()
        asked = ada.dispatch(desk, "Ask", MappingProxyType(LARGE))
        self.assertEqual((asked.accepted, asked.reject_reason, asked.state["askedBy"]), (True, None, "ada"))
        busy = ada.dispatch(desk, "Ask", LARGE)
        self.assertEqual((busy.accepted, busy.step_kind, busy.reject_reason), (False, "rejected", "desk-busy"))

    def test_threads_that_repeat_an_action_id_pay_once(self) -> None:
        desk = new_desk()

        def ask(_: int) -> poly.Step:
            return ada.dispatch(desk, "Ask", {"order": "paid-once", "cents": 40}, action_id="request-17")

        with ThreadPoolExecutor(4) as threads:
            self.assertEqual({(step.seq, step.accepted) for step in threads.map(ask, range(8))}, {(1, True)})
        deadline = time.monotonic() + 30
        while ada.get(desk).state["phase"] != "Idle":
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        with self.assertRaises(poly.ConflictError):
            ada.dispatch(desk, "Ask", LARGE, action_id="request-17")

    def test_a_step_by_key_creates_only_when_asked(self) -> None:
        for key in (f"{text}!" for text in AWKWARD):
            self.assertRaises(poly.NotFoundError, ada.dispatch_by_key, "refunds.Desk", key, "Ask", LARGE)
            first = ada.dispatch_by_key("refunds.Desk", key, "Ask", LARGE, create=True, action_id="first")
            again = ada.dispatch_by_key("refunds.Desk", key, "Ask", LARGE, action_id="first")
            self.assertEqual((first.created, first.accepted, ada.get(first.id).key), (True, True, key))
            self.assertEqual((again.id, again.seq), (first.id, first.seq))

    def test_a_configuration_is_deployed_once(self) -> None:
        first, again = (ada.deploy("mail.pair", key="pair") for _ in range(2))
        self.assertEqual((first.created, again.created, again.instances), (True, False, first.instances))
        self.assertEqual(sorted(first.instances), ["boxes[0]", "boxes[1]"])

    def test_a_body_is_passed_by_its_id(self) -> None:
        for body in (b"\x00\xff", "caf\u00e9"):
            letter = bot.put(body, source="inbox", owner="a&b=c d")
            self.assertEqual(bot.dispatch(bot.create("mail.Box").id, "Keep", {"letter": letter}).state["held"], letter)


class Reading(unittest.TestCase):
    def test_an_instance_has_its_effects_and_timers(self) -> None:
        box = ada.create("mail.Box", key="read").id
        ada.dispatch(box, "Ask", {"urgent": True})
        found = ada.get(box)
        self.assertEqual((found.id, found.machine, found.key, found.seq), (box, "mail.Box", "read", 1))
        self.assertEqual([(each.kind, each.data) for each in found.intents], [("mail.file", {"urgent": True})])
        self.assertEqual([(each.action, each.deadline > found.updated_at) for each in found.timers], [("Nudge", True)])

    def test_instances_come_a_page_at_a_time(self) -> None:
        made = {ada.create("mail.Box").id for _ in range(5)}
        listed = [each.id for each in ada.instances(machine="mail.Box", page_size=2)]
        self.assertEqual(listed, sorted(set(listed)))
        self.assertLessEqual(made, set(listed))
        self.assertEqual([each.id for each in ada.instance_page(machine="mail.Box", limit=2).instances], listed[:2])

    def test_events_are_a_chain(self) -> None:
        desk = new_desk()
        ada.dispatch(desk, "Ask", LARGE)
        ada.dispatch(desk, "Decline")
        events = list(ada.events(desk, page_size=1))
        self.assertEqual([each.json.get("action") for each in events], [None, "Ask", "Decline"])
        self.assertEqual([each.prev for each in events[1:]], [each.hash for each in events[:-1]])
        self.assertEqual(list(ada.events(desk, after=events[0].position)), events[1:])

    def test_a_token_may_be_a_function(self) -> None:
        tokens = iter([os.environ["PERSON_TOKEN"] + "\n", os.environ["AGENT_TOKEN"]])
        client = poly.Client(URL + "/", lambda: next(tokens))
        callers = [client.caller(), client.caller()]
        self.assertEqual([(each.kind, each.name) for each in callers], [("person", "ada"), ("agent", "bot")])

    def test_the_open_routes_need_no_token(self) -> None:
        anyone = poly.Client(URL)
        self.assertEqual((anyone.health().status, anyone.health().build), ("ok", anyone.openapi()["info"]["version"]))
        self.assertIn("poly_store_up 1\n", anyone.metrics())


class Text(unittest.TestCase):
    def test_keys_ids_and_data_come_back_as_they_went(self) -> None:
        for text in AWKWARD:
            with self.subTest(text):
                desk = ada.create("refunds.Desk", key=text).id
                first, again = (ada.dispatch(desk, "Ask", {**LARGE, "order": text}, action_id=text) for _ in range(2))
                self.assertEqual((ada.get(desk).key, first.state["current"], again), (text, text, first))

    def test_text_cannot_choose_another_route(self) -> None:
        desk = new_desk()
        for text in ("", "../caller", f"{desk}/events", f"{desk}?", f"{desk}#", f"{desk} HTTP/1.1\r\n"):
            with self.subTest(text), self.assertRaises((poly.NotFoundError, poly.BadRequestError)):
                ada.get(text)
        for text in ("Decline?", "Decline#", "%44ecline"):
            with self.subTest(text), self.assertRaises((poly.NotFoundError, poly.BadRequestError)):
                ada.dispatch(desk, text)
        self.assertEqual(ada.get(desk).seq, 0)


class Refusals(unittest.TestCase):
    def test_each_has_the_class_of_its_code(self) -> None:
        desk = new_desk()
        cases: list[tuple[type[poly.ServerError], int, Callable[[], object]]] = [
            (poly.BadRequestError, 400, lambda: ada.dispatch(desk, "Ask", {**LARGE, "cents": True})),
            (poly.BadRequestError, 400, lambda: ada.dispatch(desk, "Ask", {**LARGE, "cents": 2**64})),
            (poly.BadRequestError, 400, lambda: ada.dispatch(desk, "Ask", {**LARGE, "order": "\ud800"})),
            (poly.UnauthenticatedError, 401, poly.Client(URL).caller),
            (poly.UnauthenticatedError, 401, poly.Client(URL, "stale").caller),
            (poly.ForbiddenError, 403, lambda: bot.dispatch(desk, "Decline")),
            (poly.NotFoundError, 404, lambda: ada.get("0" * 32)),
            (poly.TooLargeError, 413, lambda: ada.put(bytes(20 * 2**20))),
            (poly.HeadersTooLargeError, 431, lambda: ada.get("x" * 20_000)),
        ]
        for kind, status, call in cases:
            with self.subTest(kind):
                with self.assertRaises(kind) as caught:
                    call()
                self.assertEqual((caught.exception.status, caught.exception.in_doubt), (status, False))
        self.assertEqual(ada.get(desk).seq, 0)
