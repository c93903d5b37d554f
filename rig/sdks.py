"""Builds and launches the servers of tests/interop/servers.json."""

import fcntl
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from rig.programs import ROOT

SOURCES = ROOT / "tests/interop"
WORK = Path(os.environ.get("MCPASSAY_INTEROP", ROOT / "build/interop")).resolve()
SERVERS = json.loads((SOURCES / "servers.json").read_text())

type Command = Sequence[str | Path]


def run(command: Command, cwd: Path | None = None, timeout: int | None = None) -> bool:
    print("+", shlex.join(map(str, command)), file=sys.stderr, flush=True)
    status = subprocess.run(command, cwd=cwd, timeout=timeout, check=False).returncode
    return status == 0


def expand(name: str, word: str) -> str:
    return word.replace("{dir}", str(WORK / name))


def sources(name: str) -> dict[Path, bytes]:
    """The files of a build, by their path in its directory."""
    folder = SOURCES / name
    files = {
        path.relative_to(folder): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.suffix != ".baseline"
    }
    if client := SERVERS[name].get("client"):
        source = SOURCES / "clients" / client["source"]
        files[Path(source.name)] = source.read_bytes()
    return files


def build(name: str) -> None:
    """Build in a copy, so that no lock file or output lands among the sources."""
    folder, files, steps = WORK / name, sources(name), SERVERS[name]["build"]
    digest = hashlib.sha256(repr((files, steps)).encode()).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".built").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() == digest:
            return
        stamp.truncate(0)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        for step in steps:
            if not run(shlex.split(step), cwd=folder):
                sys.exit(f"interop: the build of {name} failed in {folder}")
        stamp.write(digest)


def url_of(transport: str, port: int) -> str | None:
    """For a transport, or a variant such as http-legacy. stdio has none."""
    path = {"http": "mcp", "sse": "sse"}.get(transport.partition("-")[0])
    return path and f"http://127.0.0.1:{port}/{path}"


def launch(name: str, transport: str, port: int = 0) -> list[str]:
    command = [expand(name, word) for word in SERVERS[name]["command"]]
    return [*command, transport, *([str(port)] if url_of(transport, port) else [])]
