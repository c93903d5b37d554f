"""Runs mcpassay and the reference server as a user would."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from xml.etree import ElementTree

from rig import programs
from rig.programs import (
    AUTH_CONFIG,
    CONFIG,
    MCPASSAY,
    REPORT_FORMATS,
    ROOT,
    SERVER,
    TOKENS,
    free_port,
    hosted,
)

# What nearly every test needs of `rig` comes with the rest.
__all__ = ["AUTH_CONFIG", "CONFIG", "ROOT", "SERVER", "free_port", "hosted"]

OUTPUT_KEPT = 20000
SANITIZER_EXIT = 86


def environment(**extra):
    """A sanitizer's report gets an exit status that no verdict has."""
    ours = {
        k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "NO_COLOR"))
    }
    options = f"exitcode={SANITIZER_EXIT}"
    return {
        **ours,
        "ASAN_OPTIONS": options,
        "UBSAN_OPTIONS": options,
        **TOKENS,
        **extra,
    }


def mcpassay(*arguments, env=None, prefix=(), **options):
    """Also prints the run, which pytest shows if the test fails."""
    command = [*prefix, MCPASSAY, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    print("$", shlex.join(map(str, command)))
    done = subprocess.run(
        command,
        env=environment(**(env or {})),
        encoding="utf-8",
        timeout=120,
        check=False,
        **{"errors": "replace", **pipes, **options},
    )
    for text in filter(None, [done.stdout, done.stderr]):
        print(text[-OUTPUT_KEPT:])
    print("exit", done.returncode)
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


def read_reports(folder):
    """Parses what `report_options` asked for, and gives it all as text."""
    texts = {name: (folder / name).read_text("utf-8") for name in REPORT_FORMATS}
    assert json.loads(texts["json"])["format"] == 1
    assert json.loads(texts["sarif"])["version"] == "2.1.0"
    assert ElementTree.fromstring(texts["junit"]).tag == "testsuites"
    assert texts["html"].rstrip().endswith("</html>")
    assert texts["markdown"].strip()
    return texts


def serving(*command, env=None):
    return programs.serving(*command, env=environment(**(env or {})))


def reference(*arguments):
    return programs.reference(*arguments, env=environment())
