"""Every format, written by `mcpassay report` from saved reports."""

import base64
import json
import os
import pty
import re
import shutil
import subprocess
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest
from harness import MCPASSAY, REPORT_FORMATS, ROOT, SERVER, mcpassay
from saved_reports import FIXTURE, hostile, rendered, sample, save

FORMATS = [f"--{name}" for name in REPORT_FORMATS]
SCHEMA = json.loads((ROOT / "reports/report.schema.json").read_text())
UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066\uffff\U000e0041]"
)


@pytest.fixture
def hostile_file(tmp_path):
    return save(hostile(), tmp_path / "<b>hostile.json")


def test_the_first_format_round_trips_and_fits_the_schema():
    again = json.loads(rendered("--json", FIXTURE))
    jsonschema.validate(again, SCHEMA)
    assert again == sample()


@pytest.mark.parametrize(
    "server", [["--fault", "jsonrpc.unknown-method"], ["--no-such-option"]]
)
def test_a_live_run_and_its_saved_report_render_alike(tmp_path, server):
    files = [word for option in FORMATS for word in (option, tmp_path / option[2:])]
    live = mcpassay("check", *files, "--", SERVER, *server)
    saved = json.loads((tmp_path / "json").read_text())
    jsonschema.validate(saved, SCHEMA)
    assert live.returncode == saved["summary"]["exit"] != 0
    for option in FORMATS:
        assert (
            rendered(option, tmp_path / "json") == (tmp_path / option[2:]).read_text()
        )


def test_binary_bytes_round_trip(hostile_file, tmp_path):
    once = rendered("--json", hostile_file)
    jsonschema.validate(json.loads(once), SCHEMA)
    kept = json.loads(once)["summary"]["server_stderr"]
    assert base64.b64decode(kept["base64"]).endswith(bytes(range(256)))
    assert kept["text"].endswith("\\xfe\\xff")
    assert rendered("--json", save(json.loads(once), tmp_path / "again.json")) == once


def test_the_terminal_ends_with_problems_and_a_total():
    text = mcpassay("report", FIXTURE).stdout
    assert "Speaks   2026-07-28, 2025-11-25 (dual-era)" in text
    assert re.search(r"✗ HTTP +1 passed, 2 failed", text)
    assert (
        text.index("--config")
        < text.index("NOTE")
        < text.index("WARN")
        < text.index("FAIL")
    )
    assert text.count("FAIL http.origin.validated  MUST in 2026-07-28, 2025-11-25") == 1
    for label in ["rule", "expected", "actual", "fix", "spec", "repeat", "rerun"]:
        assert f"\n  {label} " in text[text.index("FAIL http") :]
    assert "\n    < HTTP/1.1 200 OK\n" in text
    assert text.splitlines()[-1].startswith(
        "Failed: 4 passed, 3 failed, 1 known, 1 warning"
    )
    assert "ping.answered" not in text
    assert "ping.answered" in mcpassay("report", "--verbose", FIXTURE).stdout


def test_a_lighter_verdict_in_another_revision_is_the_same_problem(tmp_path):
    report = sample()
    failure = next(each for each in report["results"] if each["id"] == "json.utf8")
    report["results"] = [
        failure | {"revision": "2025-11-25", "verdict": "warn"},
        failure,
    ]
    text = mcpassay("report", save(report, tmp_path / "r.json")).stdout
    assert "FAIL json.utf8  MUST in 2026-07-28, seen" in text and "WARN" not in text
    assert "also     warn in 2025-11-25\n" in text


def test_a_run_that_could_not_test_shows_its_cause(tmp_path):
    report = sample()
    report["results"] = [
        each for each in report["results"] if each["verdict"] == "untested"
    ]
    report["summary"] |= {
        "exit": 3,
        "incomplete": "the server exited with status 9",
        "server_stderr": {"text": "".join(f"line {n}\r\n" for n in range(99))},
    }
    path = save(report, tmp_path / "stopped.json")
    text = mcpassay("report", path).stdout
    assert "  | line 98\n" in text and "line 7\n" not in text and "Untested" not in text
    for output in [text, *(rendered(option, path) for option in FORMATS)]:
        assert "exited with status 9" in output
    assert ElementTree.fromstring(rendered("--junit", path)).get("errors") == "1"


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(tmp_path, no_color, coloured):
    path = save(sample() | {"results": []}, tmp_path / "small.json")
    ours, theirs = pty.openpty()
    mcpassay("report", path, stdout=theirs, env={"NO_COLOR": no_color, "TERM": "xterm"})
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("fail_on", "failures"), [("fail", 3), ("warn", 4), ("untested", 6)]
)
def test_junit_fails_what_the_gate_fails(tmp_path, fail_on, failures):
    report = sample()
    report["summary"]["fail_on"] = fail_on
    root = ElementTree.fromstring(
        rendered("--junit", save(report, tmp_path / "r.json"))
    )
    assert len(root.findall(".//failure")) == failures
    for suite in [root, *root]:
        for count, tag in [
            ("tests", "testcase"),
            ("failures", "failure"),
            ("skipped", "skipped"),
        ]:
            assert int(suite.get(count)) == len(suite.findall(f".//{tag}"))
    names = [
        (case.get("classname"), case.get("name")) for case in root.iter("testcase")
    ]
    assert len(set(names)) == len(report["results"])


def test_sarif_has_what_code_scanning_requires(tmp_path):
    report = sample()
    report["target"]["name"] = "node ./server.js"
    (tmp_path / "server.js").touch()
    path = save(report, tmp_path / "r.json")
    log = json.loads(mcpassay("report", "--sarif", "-", path, cwd=tmp_path).stdout)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    levels = Counter(
        result["level"] for result in run["results"] if "suppressions" not in result
    )
    assert levels == {"error": 2, "warning": 1, "note": 1}
    for result in run["results"]:
        rule = rules[result["ruleId"]]
        assert all(
            rule[key]["text"] for key in ["shortDescription", "fullDescription", "help"]
        )
        assert result["locations"][0]["physicalLocation"] == {
            "artifactLocation": {"uri": "server.js"},
            "region": {"startLine": 1},
        }
        assert not re.search("[{}]", re.sub("{{|}}", "", result["message"]["text"]))


def workflow_commands(text):
    return [line for line in text.splitlines() if line.lstrip().startswith("::")]


def test_annotations_appear_under_github_actions_only(hostile_file):
    assert not workflow_commands(mcpassay("report", FIXTURE).stdout)
    actions = {"GITHUB_ACTIONS": "true"}
    commands = workflow_commands(mcpassay("report", FIXTURE, env=actions).stdout)
    assert [line.split()[0] for line in commands] == [
        "::error",
        "::error",
        "::warning",
        "::notice",
    ]
    piped = mcpassay("report", "--json", "-", FIXTURE, env=actions)
    assert json.loads(piped.stdout) and workflow_commands(piped.stderr) == commands

    text = mcpassay("report", hostile_file, env=actions).stdout
    assert "##[" not in text and not UNPRINTABLE.search(text)
    for line in workflow_commands(text):
        assert re.match(r"::(error|warning|notice) title=[^:,]+::", line)
        assert "%0A%s" not in line


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("option", FORMATS)
def test_no_output_holds_a_control_or_a_runner_command(hostile_file, option, copies):
    done = mcpassay(
        "report", "--verbose", option, "-", *[hostile_file] * copies, errors="strict"
    )
    assert done.returncode == (
        0 if copies == 1 or option in ["--html", "--markdown"] else 2
    )
    for text in [done.stdout, done.stderr]:
        assert not UNPRINTABLE.search(text)
        assert not workflow_commands(text) and "##[" not in text


def test_junit_keeps_markup_as_text(hostile_file):
    root = ElementTree.fromstring(rendered("--junit", hostile_file))
    assert "<script>" in root.find(".//failure[@type='fail']").get("message")
    tags = {
        "testsuites",
        "testsuite",
        "testcase",
        "failure",
        "error",
        "skipped",
        "system-out",
    }
    assert {element.tag for element in root.iter()} == tags


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ["href", "src"]]


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("option", ["--html", "--markdown"])
def test_pages_gain_no_element_from_a_server(hostile_file, option, copies):
    def page_of(path):
        text = rendered(option, *[path] * copies)
        if option == "--html":
            return Elements(text)
        if not shutil.which("cmark-gfm"):
            pytest.skip("cmark-gfm is not installed")
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
        command = ["cmark-gfm", "--unsafe", *extensions]
        return Elements(subprocess.check_output(command, input=text, encoding="utf-8"))

    page = page_of(hostile_file)
    assert page.tags - page_of(FIXTURE).tags <= {"code"}
    assert page.links
    for link in page.links:
        assert link.startswith(("https://modelcontextprotocol.io/specification/", "#"))


def test_the_matrix_has_a_column_for_each_report(tmp_path):
    clean = sample()
    clean["results"] = [each | {"verdict": "pass"} for each in clean["results"][1:]]
    paths = [save(sample(), tmp_path / "broken.json")]
    paths += [save(clean, tmp_path / f"clean{n}.json") for n in range(49)]
    done = mcpassay("report", "--markdown", "-", *paths)
    assert "| Rule | broken | clean0 | clean1 |" in done.stdout
    assert re.search(
        r"\[http.origin.validated\]\S+ \| \*\*✗\*\* \|( ✓ \|){49}\n", done.stdout
    )
    assert re.search(r"http.origin.validated +✗(  ✓){49}\n", done.stderr)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "this release reads format 1"),
        ({"format": None}, "not a report"),
        ({"results": 3}, "/results must be an array"),
        ({"results": [7]}, "/results/0/id"),
        ({"summary": {"exit": 9}}, "/summary/exit"),
        (
            {"results": [sample()["results"][0] | {"verdict": "ok"}]},
            "/results/0/verdict",
        ),
        (
            {"results": [sample()["results"][0] | {"occurrences": -1}]},
            "/results/0/occurrences",
        ),
    ],
)
def test_a_bad_report_names_its_fault(tmp_path, change, cause):
    done = mcpassay("report", save(sample() | change, tmp_path / "bad.json"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.json" in done.stderr and cause in done.stderr


def test_a_report_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "windows.json"
    path.write_bytes(b"\xef\xbb\xbf" + FIXTURE.read_bytes().replace(b"\n", b"\r\n"))
    assert rendered("--json", path) == rendered("--json", FIXTURE)


def test_a_failed_write_is_an_error_and_spares_the_other_files(tmp_path):
    done = mcpassay(
        "report", "--json", "/dev/full", "--html", tmp_path / "r.html", FIXTURE
    )
    assert done.returncode == 2 and "No space left" in done.stderr
    assert (tmp_path / "r.html").read_text().endswith("</html>\n")


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize(
    "words", [["report", FIXTURE], ["list"], ["explain", "json.utf8"]]
)
def test_a_lost_stdout_is_an_error(words, redirection):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", MCPASSAY, *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode != 0 and "standard output" in done.stderr


def test_list_gives_every_rule_or_a_glob():
    rules = {rule["id"]: rule for rule in json.loads(mcpassay("list", "--json").stdout)}
    rows = (ROOT / "cases/rules.tsv").read_text().splitlines()[1:]
    assert {row.split("\t")[0] for row in rows} <= rules.keys()
    assert rules["http.origin.403"]["revisions"] == ["2025-11-25", "2026-07-28"]
    assert (
        rules["http.origin.403"]["checked"]
        and not rules["base.core-supported"]["checked"]
    )
    lines = mcpassay("list", "http.origin.*").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [
        "http.origin.validated",
        "http.origin.403",
    ]


def test_explain_gives_the_link_the_test_and_the_fix():
    text = mcpassay("explain", "HTTP.origin.403").stdout
    for part in [
        "(MUST)",
        "https://modelcontextprotocol.io/",
        "By a probe",
        "Use status 403",
    ]:
        assert part in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["explain"], "name one rule"),
        (["explain", "json.sintax"], "did you mean json.syntax?"),
        (["list", "nothing.*"], "unknown rule"),
        (["list", "a", "b"], "one GLOB"),
        (["list", "--nonsense"], "--help"),
        (["report"], "at least one"),
        (["report", "missing.json"], "No such file"),
        (["report", ROOT / "LICENSE"], "line 1"),
        (
            ["report", "--json", "-", "--html", "-", FIXTURE],
            "both go to standard output",
        ),
        (["report", "--html", "--verbose", FIXTURE], "needs a file name"),
        (["report", "--html", "r.json", "r.json"], "both read and written"),
    ],
)
def test_bad_usage_exits_2(words, cause):
    done = mcpassay(*words)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
