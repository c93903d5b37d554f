"""What the benchmarks share: servers to measure against, a stopwatch and tables."""

import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rig import sdks
from rig.programs import MODERN, free_port, listening, reference

QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# The reference server's arguments for each.
TRANSPORTS = {"stdio": [], "http": ["--http", "0"], "sse": ["--http", "0", "--sse"]}


@contextmanager
def target(name: str, transport: str, *arguments: str) -> Iterator[list[str]]:
    """`reference` or a server of tests/interop, as the TARGET of a command."""
    if name == "reference":
        with reference(*TRANSPORTS[transport], *arguments) as words:
            yield words
        return
    sdks.build(name)
    port = free_port()
    command = [*sdks.launch(name, transport, port), *arguments]
    if url := sdks.url_of(transport, port):
        with listening(command, port, **QUIET):
            yield [url]
    else:
        yield ["--", *command]


def official_suite(command: str, url: str) -> list[str]:
    return [*shlex.split(command), "server", "--url", url, "--requirements", MODERN]


@dataclass
class Cost:
    wall: float
    cpu: float  # of the process itself, without its children
    megabytes: float


def own_cpu(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def peaks_until_exit(pid: int, pause: float) -> Iterator[float]:
    """Samples the peak megabytes of a child alone, and leaves it unreaped for `own_cpu`."""
    while not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
        status = Path(f"/proc/{pid}/status").read_text()
        if found := re.search(r"VmHWM:\s*(\d+)", status):
            yield int(found[1]) / 1024
        time.sleep(pause)


def measure_once(command: Sequence[str], sample_memory: bool) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        with subprocess.Popen(command, cwd=folder, **QUIET) as process:
            peaks = list(peaks_until_exit(process.pid, 0.005)) if sample_memory else []
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            wall = time.monotonic() - started
            cost = Cost(wall, own_cpu(process.pid), max(peaks, default=0))
    if process.returncode not in (0, 1):
        raise subprocess.CalledProcessError(process.returncode, command)
    return cost


def peak_megabytes(command: Sequence[str]) -> float:
    """Through GNU time: a child of Python would start with Python's own peak."""
    with tempfile.TemporaryDirectory() as folder:
        timed = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", "peak", *command]
        subprocess.run(timed, cwd=folder, check=False, **QUIET)
        return int((Path(folder) / "peak").read_text()) / 1024


def measure(command: Sequence[str], runs: int = 5, alone: bool = False) -> Cost:
    """Median times, and the peak memory of one more run, which comes first and so warms up.

    That peak is the largest among the process and its children. With `alone` it is sampled from
    the process only, which suits no run of a few milliseconds.
    """
    megabytes = (
        measure_once(command, True).megabytes if alone else peak_megabytes(command)
    )
    costs = [measure_once(command, False) for _ in range(runs)]
    wall = statistics.median(cost.wall for cost in costs)
    return Cost(wall, statistics.median(cost.cpu for cost in costs), megabytes)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    row(*cells)
    row(*["---"] * len(cells))
