"""Where the binaries are, and how to run a server on loopback for a while."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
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
MODERN = "2026-07-28"
REPORT_FORMATS = ("json", "junit", "html", "sarif", "markdown")
START_SECONDS = 60


def free_port() -> int:
    """A port where nothing listens, and which the kernel gives to nobody else for a minute.

    A connection is left there in TIME_WAIT. A server with SO_REUSEADDR can still bind it.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
        return int(address[1])


@contextmanager
def running(
    command: Sequence[object], **options: Any
) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(*command: object, env: Mapping[str, str] | None = None) -> Iterator[str]:
    """Runs an HTTP server that prints its URL, and gives that URL."""
    with running(command, stdout=subprocess.PIPE, env=env) as server:
        assert server.stdout
        if not (url := server.stdout.readline().strip()):
            raise OSError(f"{command[0]} did not start")
        yield url


@contextmanager
def listening(command: Sequence[object], port: int, **options: Any) -> Iterator[None]:
    """Runs a server that was told its port, and waits until it listens there."""
    deadline = time.monotonic() + START_SECONDS
    with running(command, **options) as server:
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise OSError(f"{command[0]} did not start")
            time.sleep(0.02)
        yield


def is_listening(port: int) -> bool:
    with socket.socket() as knock:
        return knock.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def reference(
    *arguments: str, env: Mapping[str, str] | None = None
) -> Iterator[list[str]]:
    """The reference server with these arguments, as the TARGET of a command."""
    if "--http" in arguments:
        with serving(SERVER, *arguments, env=env) as url:
            yield [url]
    else:
        yield ["--", SERVER, *arguments]


def hosted(arguments: Sequence[str], host: str = "127.0.0.1") -> list[str]:
    """The same, as a TARGET that mcpassay itself starts and stops."""
    command = ["--", SERVER, *arguments]
    if "--http" not in command:
        return command
    port = command[command.index("--http") + 1] = str(free_port())
    return [f"http://{host}:{port}/mcp", *command]


def report_options(folder: Path) -> list[str]:
    """Asks for every format, each in a file of its own name."""
    return [
        word for name in REPORT_FORMATS for word in (f"--{name}", str(folder / name))
    ]


def survivors(folder: Path) -> list[int]:
    """The processes that run in this folder."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink() == folder:
                found.append(int(link.parent.name))
        except OSError:
            continue
    return found
