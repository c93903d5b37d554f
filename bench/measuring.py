"""What the benchmarks share: the binaries, servers to measure against, and a stopwatch."""

import os
import shlex
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("MCPASSAY_BUILD", ROOT / "build")).resolve()
MCPASSAY = str(BUILD / "mcpassay")
REFERENCE = str(BUILD / "mcpassay-server")
START_SECONDS = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def server_command(name: str, port: int | None = None) -> list[str]:
    """`reference` or a server of tests/interop, on stdio or else over HTTP on `port`."""
    if name == "reference":
        return [REFERENCE, *(["--http", str(port)] if port else [])]
    transport = ["http", str(port)] if port else ["stdio"]
    interop = str(ROOT / "scripts/interop")
    subprocess.run([interop, "build", name], check=True)
    return shlex.split(
        subprocess.check_output([interop, "command", name, *transport], text=True)
    )


@contextmanager
def serving(name: str, *arguments: str) -> Iterator[str]:
    """Runs a server over HTTP on loopback, and gives its URL."""
    port = free_port()
    command = [*server_command(name, port), *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while True:
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                if time.monotonic() > deadline or server.poll() is not None:
                    sys.exit(f"{name} did not start")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            server.kill()


@dataclass
class Cost:
    wall: float
    cpu: float  # of the process itself, without its children
    megabytes: float  # the peak of the process or of any child, whichever is larger


def measure_once(command: Sequence[str]) -> Cost:
    quiet = subprocess.DEVNULL
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        with subprocess.Popen(
            command, stdout=quiet, stderr=quiet, cwd=folder
        ) as process:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            wall = time.monotonic() - started
            cpu = (
                int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e9
            )
    return Cost(wall, cpu, 0)


def peak_megabytes(command: Sequence[str]) -> float:
    """Through GNU time: a child of Python would start with Python's own peak."""
    with tempfile.TemporaryDirectory() as folder:
        timed = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", "peak", *command]
        subprocess.run(timed, capture_output=True, cwd=folder, check=False)
        return int((Path(folder) / "peak").read_text()) / 1024


def measure(command: Sequence[str], runs: int = 5) -> Cost:
    """Median times, and the peak memory of one more run, which comes first and so warms up."""
    megabytes = peak_megabytes(command)
    costs = [measure_once(command) for _ in range(runs)]
    wall = statistics.median(cost.wall for cost in costs)
    return Cost(wall, statistics.median(cost.cpu for cost in costs), megabytes)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
