"""The hostile servers, and how a run against each must end."""

import select
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rig.programs import ROOT, SERVER, free_port

SCRIPT = str(ROOT / "tests/e2e/hostile_server.py")


@dataclass
class Case:
    behaviour: str
    stage: str
    transport: str
    statuses: tuple[int, ...] = (1, 3)
    cause: str = ""  # a pattern for the terminal's text
    reference: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = (self.behaviour, self.stage, self.transport, *self.reference)
        return "/".join(word.strip("-") for word in words)

    def target(self) -> list[str]:
        port = "stdio" if self.transport == "stdio" else str(free_port())
        url = [] if port == "stdio" else [f"http://127.0.0.1:{port}/mcp"]
        mock = [sys.executable, "-S", SCRIPT, self.behaviour, self.stage, port]
        old = ["--sse"] if self.transport == "sse" else []
        return [*url, "--", *mock, SERVER, "--tools", "3", *old, *self.reference]


@contextmanager
def elsewhere() -> Iterator[str]:
    """Gives a URL of another origin for the mock to name. Nobody may connect to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        if select.select([listener], [], [], 0)[0]:
            raise AssertionError("another origin was contacted")


STDIO, HTTP, SSE = ("stdio",), ("http",), ("sse",)
BOTH, WEB, ALL = STDIO + HTTP, HTTP + SSE, STDIO + HTTP + SSE
SILENT = "no answer within|unanswered"
TOO_LARGE = "larger than the limit of 64 MB"
UNREADABLE = "not a message|not JSON|no readable answer"
ENDLESS = [
    ("silence", ALL, SILENT),
    ("silence+stubborn", BOTH, SILENT),
    ("never-reads", STDIO, SILENT),
    ("dies-mid-message", ALL, "killed by signal|stopped serving|onnect|stream ended"),
    ("closes-stdout", STDIO, "closed its stdout"),
    ("exits-leaving-grandchild", STDIO, "exited with status 7"),
    ("endless-message", ALL, TOO_LARGE),
    ("endless-event", WEB, TOO_LARGE),
    ("endless-comments", WEB, SILENT),
    ("endless-head", WEB, "head is larger than"),
    ("endless-continue", HTTP, "head is larger than"),
    ("notification-flood", ALL, SILENT + "|floods"),
    ("request-flood", ALL, SILENT + "|floods"),
    ("text-flood", STDIO, UNREADABLE + "|floods"),
    ("stderr-flood", STDIO, SILENT),
    ("trickle", ALL, SILENT),
    ("deep", ALL, "512 levels"),
    ("wide", ALL, "750,000 values"),
    ("junk", STDIO, UNREADABLE),
    ("closes-stream", SSE, "event stream ended"),
    ("junk", HTTP, "not HTTP"),
    ("junk-body", HTTP, UNREADABLE),
    ("reset", WEB, "reset"),
    ("gzip-bomb", HTTP, "compressed data"),
    ("redirect-loop", HTTP, "redirects to"),
    ("500", HTTP, "status 500"),
]
REFUSALS = [
    ("redirect", "redirects to"),
    ("401", "status 401"),
    ("429", "status 429"),
    ("long-retry-after", "3600 s"),
    ("502", "status 502"),
]
NO_ENDPOINT = "no endpoint event"
# What the GET of HTTP+SSE gets.
STREAMS = [
    ("silence", "no answer"),
    ("no-endpoint", NO_ENDPOINT),
    ("endless-comments", NO_ENDPOINT),
    ("notification-flood", NO_ENDPOINT + "|floods"),
    ("empty-stream", "event stream ended"),
    ("endless-event", TOO_LARGE),
    ("foreign-endpoint", "another origin"),
    ("foreign-endpoint-without-scheme", "another origin"),
    ("foreign-endpoint-behind-login", "another origin"),
    ("dead-endpoint", "status 404"),
    ("redirect", "status 307"),
    ("401", "status 401"),
    ("500", "status 500"),
]
LEGACY = ("--era", "legacy")
LATER = ("opened", "listed")
HOSTILE = [
    *(
        Case(name, stage, transport, (3,) if stage == "first" else (1, 3), cause)
        for name, transports, cause in ENDLESS
        for transport in transports
        for stage in ("first", *LATER)
    ),
    *(
        Case(name, stage, transport, (3,), cause)
        for name, cause in REFUSALS
        for transport in WEB
        for stage in ("first", *LATER)
    ),
    *(Case(name, "stream", "sse", (1, 3), cause) for name, cause in STREAMS),
    # An endpoint that takes no POST breaks a rule.
    *(
        Case(status, stage, "sse", (1,), f"status {status}")
        for status in ("404", "500")
        for stage in ("first", *LATER)
    ),
    Case("junk-body", "first", "sse", (3,), UNREADABLE),
    Case("junk-body", "opened", "sse", (1,), UNREADABLE),
    Case("second-endpoint", "calls", "sse", (0,)),
    *(Case("endless-pages", "lists", each, (3,), "pagination") for each in ALL),
    *(Case("deep-result", "calls", each, (1, 3), "512 levels") for each in BOTH),
    # Slower than --timeout is legal, so it may stop the run but not fail it.
    Case("late-once", "opened", "http", (0, 3), reference=("--era", "modern")),
    Case("too-slow", "calls", "stdio", (0, 3), SILENT),
    Case("too-slow+single-threaded", "calls", "http", (0, 3), SILENT, LEGACY),
]
LEGAL = [
    *(Case("none+noisy", "first", each, (0,)) for each in ALL),
    *(Case("none+stubborn", "first", each, (0,)) for each in BOTH),
    *(Case("large-result", "calls", each, (0,)) for each in ALL),
    Case("large-result", "calls", "http", (0,), reference=("--stream",)),
    *(Case("large-list", "lists", each, (0,)) for each in BOTH),
    Case("none+locked", "first", "stdio", (0,)),
    Case("slow", "calls", "stdio", (0,)),
    Case("none+single-threaded", "first", "http", (0,), reference=LEGACY),
    Case("none+single-threaded+keep-alive", "first", "http", (0,), reference=LEGACY),
    Case("slow+pooled+keep-alive", "calls", "http", (0,), reference=LEGACY),
    Case("slow+single-threaded", "calls", "http", (0,), reference=LEGACY),
]
