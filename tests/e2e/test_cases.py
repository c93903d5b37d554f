"""The user's own case files: `replay` and `check --cases`."""

import re

import pytest
from harness import ROOT, SERVER, check, mcpassay, reference

# The first example of the manual.
EXAMPLE = re.search(
    r"```\n(define .*?)```", (ROOT / "docs/cases.md").read_text(), re.DOTALL
)[1]
WRONG = EXAMPLE.replace("sum 5", "sum 6")


def saved(tmp_path, text):
    path = tmp_path / "own.case"
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "server", [[], ["--http", "0"], ["--era", "legacy"]], ids=" ".join
)
def test_replay_says_fixed_or_still_failing(tmp_path, server):
    with reference(*server) as target:
        good = check(saved(tmp_path, EXAMPLE), *target, command="replay")
        bad = check(saved(tmp_path, WRONG), *target, command="replay")
    assert (good.status, bad.status) == (0, 1), good.text + bad.text
    assert "fixed" in good.text and "still failing" in bad.text
    assert bad.having("fail") == {"shop.add.sums"}


def test_check_runs_a_folder_beside_the_suite(tmp_path):
    saved(tmp_path, WRONG)
    report = check("--cases", tmp_path, "--", SERVER)
    assert report.having("fail") == {"shop.add.sums"}
    assert "jsonrpc.version" in report.having("pass")


def test_file_as_windows_saves_it(tmp_path):
    text = "\ufeff" + EXAMPLE.replace("case ", "CASE ").replace("\n", "\r\n\r\n")
    assert mcpassay("replay", saved(tmp_path, text), "--", SERVER).returncode == 0


def test_gate_holds_for_own_cases(tmp_path):
    record = tmp_path / "record"
    record.write_text("")
    case = 'case x\nrule tools.call.result-shape\n> a tools/call {"name":"delete_everything"}\n< a result\n'
    done = mcpassay("replay", saved(tmp_path, case), "--", SERVER, "--record", record)
    assert (done.returncode, record.read_text()) == (3, "")
    assert "--call" in done.stdout


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (
            "rule json.syntx",
            "line 2: there is no rule json.syntx; did you mean json.syntax",
        ),
        ("> a ping {oops}", "line 2: bad JSON"),
        ("> a ${nothing}", "line 2: ${nothing} is neither"),
        ("> a ping\n< a result", "line 3: an expectation needs a `rule`"),
        ("rule json.syntax\n> a ping\n< b result", "line 4: no earlier"),
        ("rule json.syntax\n> a ping\n< a reslt", "line 4: `reslt` is not a condition"),
        ("when tuesday", "line 2: there is no fact tuesday"),
        ("header A: b", "line 2: `header` belongs under"),
    ],
)
def test_bad_file_names_line_and_cause(tmp_path, lines, complaint):
    done = mcpassay("replay", saved(tmp_path, f"case x\n{lines}\n"), "--", SERVER)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_explain_shows_the_cases_of_a_rule():
    assert (
        "header Mcp-Method:"
        in mcpassay("explain", "http.header.method-mismatch").stdout
    )


def test_leading_notification_does_not_turn_a_fresh_process_legacy(tmp_path):
    path = tmp_path / "notice.case"
    path.write_text(
        "case a notification\nrule jsonrpc.response.sent\n"
        "> notice notify notifications/example\n> list tools/list\n< list result\n"
    )
    server = [SERVER, "--fault", "odd/legacy-unless-opened-as-modern"]
    report = check(path, "--", *server, command="replay")
    assert (report.status, report.having("fail")) == (0, set()), report.text
