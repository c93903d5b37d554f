"""Writes the page of the SDK servers' faults from their JSON reports."""

import json
import re
from itertools import groupby
from pathlib import Path

from rig.sdks import SERVERS, WORK

SPECIFICATION = "https://modelcontextprotocol.io/specification/"
FAULTS_HEADING = """# Faults of servers on real SDKs

What `scripts/interop check` finds in the servers of `tests/interop`, whose build files pin the SDK
versions. Some faults are the SDK's own, and some are a default that an ordinary server inherits.
For a `curl` command, first start what `scripts/interop command NAME TRANSPORT 3000` prints.
Some faults take several requests, or are races that a run may miss;
[tests/interop](../tests/interop/README.md#faults-that-take-more-than-one-request) repeats those."""


def portable(command: str) -> str:
    """Without this run's folder and port."""
    command = command.replace(str(WORK), "$MCPASSAY_INTEROP")
    port = re.search(r"127\.0\.0\.1:(\d+)", command)
    return re.sub(rf"\b{port[1]}\b", "3000", command) if port else command


def faults_page(names: list[str], out: Path) -> str:
    """Each rule that a server fails or warns on, once, with a command that repeats it."""
    page = [FAULTS_HEADING]
    for name in names:
        page.append(f"## {name}")
        found = [
            (result, transport)
            for transport in SERVERS[name]["transports"]
            if (path := out / f"{name}-{transport}.json").exists()
            for result in json.loads(path.read_text())["results"]
            if result["verdict"] in ("fail", "warn")
        ]
        found.sort(key=lambda each: (each[0]["verdict"], each[0]["id"]))
        for (verdict, rule), group in groupby(
            found, lambda each: (each[0]["verdict"], each[0]["id"])
        ):
            (result, transport), *others = sorted(
                group, key=lambda each: not each[0]["evidence"]["command"]
            )
            seen = sorted({transport, *(other for _, other in others)})
            command = result["evidence"]["command"] or result["evidence"]["rerun"]
            page += [
                f"### {verdict}: `{rule}`",
                f"Seen on {', '.join(seen)}; repeated here on {transport}, {result['revision']}.",
                f"[The rule]({SPECIFICATION}{result['section']})",
                f"```sh\n# {' '.join(result['message'].split())}\n{portable(command)}\n```",
            ]
    return "\n\n".join(page) + "\n"
