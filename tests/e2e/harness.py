"""Runs mcpassay and the reference server as a user would."""

import contextlib
import json
import os
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MCPASSAY_BUILD", ROOT / "build")).resolve()
MCPASSAY = str(BUILD / "mcpassay")
SERVER = str(BUILD / "mcpassay-server")
CONFIG = str(ROOT / "tests/server/config.json")
AUTH_CONFIG = str(ROOT / "tests/server/config-auth.json")
TOKENS = dict(
    line.split("=", 1)
    for line in (ROOT / "tests/server/tokens.env").read_text().splitlines()
    if line and not line.startswith("#")
)
SANITIZER_EXIT = 86


def environment(**extra):
    """A sanitizer's report gets an exit status that no verdict has."""
    ours = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
    options = f"exitcode={SANITIZER_EXIT}"
    return {
        **ours,
        "ASAN_OPTIONS": options,
        "UBSAN_OPTIONS": options,
        **TOKENS,
        **extra,
    }


def mcpassay(*arguments, env=None, prefix=(), **options):
    done = subprocess.run(
        [*prefix, MCPASSAY, *map(str, arguments)],
        env=environment(**(env or {})),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=120,
        check=False,
        **options,
    )
    assert done.returncode in (0, 1, 2, 3), done.stderr
    return done


@dataclass
class Report:
    status: int
    text: str
    json: dict

    def having(self, *verdicts):
        """The ids of the results with one of these verdicts."""
        return {
            each["id"] for each in self.json["results"] if each["verdict"] in verdicts
        }

    def result(self, rule):
        """The weightiest result for a rule."""
        order = ["skip", "untested", "pass", "note", "warn", "fail"]
        found = [each for each in self.json["results"] if each["id"] == rule]
        assert found, f"no result for {rule}\n{self.text}"
        return max(found, key=lambda each: order.index(each["verdict"]))


def check(*arguments, command="check", **options):
    done = mcpassay(command, "--json", "-", *arguments, **options)
    assert done.stdout, done.stderr
    return Report(done.returncode, done.stderr, json.loads(done.stdout))


@contextlib.contextmanager
def serving(*command, env=None):
    """Starts an HTTP server that prints its URL, and gives that URL."""
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        env=environment(**(env or {})),
        text=True,
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextlib.contextmanager
def reference(*arguments):
    """The reference server with these arguments, as the TARGET of a command."""
    if "--http" in arguments:
        with serving(SERVER, *arguments) as url:
            yield [url]
    else:
        yield ["--", SERVER, *arguments]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def hosted(server, host="127.0.0.1"):
    """The target for a rule that needs a server which mcpassay itself has started."""
    port = free_port()
    server[server.index("--http") + 1] = port
    return [f"http://{host}:{port}/mcp", "--", SERVER, *server]
