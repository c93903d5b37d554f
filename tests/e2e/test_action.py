"""The GitHub Action: its script, run with the variables that action.yml gives it."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from harness import MCPASSAY, ROOT, SERVER, environment

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
COMMAND = shlex.quote(SERVER)
RULE = "jsonrpc.unknown-method"


def run_action(folder, **given):
    """Returns the finished step and its outputs."""
    inputs = {name: each["default"] for name, each in ACTION["inputs"].items()}
    inputs |= {"binary": MCPASSAY} | given
    (step,) = ACTION["runs"]["steps"]
    variables = {
        name: inputs[re.fullmatch(r"\${{ inputs\.(\S+) }}", value)[1]]
        for name, value in step["env"].items()
    }
    runner = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_OUTPUT": str(folder / "outputs"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
        "RUNNER_TEMP": str(folder),
    }
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=folder,
        env=environment(**variables, **runner),
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    lines = (folder / "outputs").read_text().splitlines()
    outputs = dict(line.split("=", 1) for line in lines)
    assert outputs["exit-code"] == str(done.returncode), done.stderr
    return done, outputs


def test_it_builds_the_program_and_passes_a_clean_server(tmp_path):
    done, outputs = run_action(tmp_path, command=COMMAND, binary="")
    assert done.returncode == 0, done.stdout
    assert outputs["reports"] == str(tmp_path / "mcpassay-reports")
    suffixes = {path.suffix for path in (tmp_path / "mcpassay-reports").iterdir()}
    assert suffixes == {".json", ".xml", ".sarif", ".html", ".md"}
    assert "**Passed:**" in (tmp_path / "summary.md").read_text()


def test_red_gate_then_baseline_then_green_then_stale(tmp_path):
    faulty = f"{COMMAND} --fault {RULE}"
    done, _ = run_action(tmp_path, command=faulty)
    assert done.returncode == 1 and f"::error title={RULE} " in done.stdout
    assert RULE in (tmp_path / "summary.md").read_text()

    run_action(tmp_path, command=faulty, baseline="known.txt", args="--update-baseline")
    done, _ = run_action(tmp_path, command=faulty, baseline="known.txt")
    assert done.returncode == 0 and "::error" not in done.stdout

    done, _ = run_action(tmp_path, command=COMMAND, baseline="known.txt")
    assert done.returncode == 1 and "passing now" in done.stdout


def test_a_server_that_does_not_start_still_gets_reports(tmp_path):
    done, _ = run_action(tmp_path, command="./no-such-server")
    report = json.loads((tmp_path / "mcpassay-reports/report.json").read_text())
    assert done.returncode == report["summary"]["exit"] == 3
    assert "no-such-server" in (tmp_path / "summary.md").read_text()


def test_inputs_are_split_but_never_expanded(tmp_path):
    recorder = tmp_path / "recorder"
    recorder.write_text('#!/bin/sh\nprintf "%s\\n" "$@" >arguments\n')
    recorder.chmod(0o755)
    run_action(
        tmp_path,
        binary=str(recorder),
        url="http://127.0.0.1:1/mcp?a=1&b=2",
        args="-H 'X-A: b c'\n--only *",
        command='node "my server.js" $(date) $HOME',
    )
    words = (tmp_path / "arguments").read_text().splitlines()
    assert words[words.index("-H") :] == [
        *["-H", "X-A: b c", "--only", "*", "http://127.0.0.1:1/mcp?a=1&b=2"],
        *["--", "node", "my server.js", "$(date)", "$HOME"],
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [({}, "give the server"), ({"command": "a 'b"}, "unmatched quote")],
)
def test_bad_inputs_are_refused(tmp_path, given, cause):
    done, _ = run_action(tmp_path, **given)
    assert done.returncode == 2 and cause in done.stdout


@pytest.mark.skipif(
    not shutil.which("actionlint"), reason="actionlint is not installed"
)
def test_actionlint_accepts_the_documented_workflow(tmp_path):
    recipe = re.search(
        r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL
    )[1]
    workflow, count = re.subn(r"OWNER/mcpassay@\S+", "./", recipe)
    assert count == 1
    (tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".github/workflows/mcp.yml").write_text(workflow)
    shutil.copy(ROOT / "action.yml", tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)
