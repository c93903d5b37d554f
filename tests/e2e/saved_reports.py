"""Saved JSON reports to render."""

import base64
import json

from harness import ROOT, mcpassay

FIXTURE = ROOT / "tests/fixtures/report-format-1.json"

# Everything that some format would take for markup or for a command.
HOSTILE = (
    "::error::x</pre></code></details><script>document.title='ran'</script><img src=x>]]>&amp;\"'"
    "\n::error::injected\r\n::stop-commands::x\n##[error]injected\x1b[2J\x1b]0;t\x07\x9b\x7f\x00"
    "\u202e\u2066\u2028\uffff\U000e0041 [a](https://h.test) ![b](c) @name #1 www.h.test *b* _i_ "
    "~~s~~ $m$ | cell\n```\n# heading\n%0A%s{0}{{body}}"
)


def rendered(option, *paths):
    done = mcpassay("report", option, "-", *paths, errors="strict")
    assert done.returncode == 0, done.stderr
    return done.stdout


def sample():
    return json.loads(FIXTURE.read_text(encoding="utf-8"))


def save(report, path):
    path.write_text(json.dumps(report), encoding="utf-8")
    return path


def hostile():
    """The sample, with HOSTILE wherever a server, or a forged report, can put text."""
    report = sample()
    raw = {
        "text": "",
        "base64": base64.b64encode(HOSTILE.encode() + bytes(range(256))).decode(),
    }
    report["target"] |= dict.fromkeys(
        ["name", "server_name", "server_version"], HOSTILE
    )
    report["summary"] |= {"incomplete": HOSTILE, "server_stderr": raw}
    report["summary"] |= {key: [HOSTILE] for key in ["stale", "remarks", "migration"]}
    for number, result in enumerate(report["results"]):
        result |= dict.fromkeys(["message", "requirement", "section"], HOSTILE)
        result["id"] = HOSTILE if number % 2 else result["id"]
        if evidence := result["evidence"]:
            evidence |= dict.fromkeys(
                ["case", "expected", "actual", "command", "rerun"], HOSTILE
            )
            for line in evidence["wire"]:
                line |= raw | {"mark": 20, "mark_length": 30}
    return report
