"""`check` on the clean reference server, and its options."""

import json
import subprocess
import sys

import pytest
from harness import CONFIG, ROOT, SERVER, check, mcpassay, reference

HTTP = ["--http", "0"]
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
SERVERS = [
    [*era, *transport]
    for era in (
        ["--era", "modern"],
        ["--era", "dual"],
        *(["--era", "legacy", "--revision", revision] for revision in LEGACY),
    )
    for transport in ([], HTTP, [*HTTP, "--stream"])
] + [["--era", "legacy", *HTTP, "--sse"]]


def verdicts(report):
    return {
        (each["id"], each["revision"]): each["verdict"]
        for each in report.json["results"]
    }


@pytest.mark.parametrize("server", SERVERS, ids=" ".join)
def test_clean_server_passes_with_no_configuration(server):
    with reference(*server) as target:
        report = check(*target)
    assert (report.status, report.having("fail", "warn", "note")) == (0, set()), (
        report.text
    )
    assert len(report.having("pass")) > 80


@pytest.mark.parametrize("server", SERVERS, ids=" ".join)
def test_full_configuration_leaves_nothing_untested(server):
    with reference(*server) as target:
        report = check("--config", CONFIG, "--fail-on", "untested", *target)
    assert report.having("fail", "warn", "note", "untested") == set(), report.text
    assert report.status == 0


@pytest.mark.parametrize(
    ("server", "era", "revisions"),
    [
        (["--era", "modern"], "modern", ["2026-07-28"]),
        (["--era", "dual", *HTTP], "dual-era", ["2025-11-25", "2026-07-28"]),
        (["--era", "legacy", "--revision", "2025-03-26"], "legacy", ["2025-03-26"]),
        (["--era", "legacy", *HTTP, "--sse"], "legacy", ["2024-11-05"]),
    ],
)
def test_says_which_revisions_are_spoken(server, era, revisions):
    with reference(*server) as target:
        report = check(*target)
    assert report.json["target"]["era"] == era
    assert report.json["target"]["revisions_tested"] == revisions
    assert all(revision in report.text for revision in revisions)


def test_each_untested_rule_names_what_to_add():
    report = check("--", SERVER)
    untested = [
        each for each in report.json["results"] if each["verdict"] == "untested"
    ]
    assert untested
    assert all("--config" in each["message"] for each in untested)


def tools_run(tmp_path, server, *options):
    record = tmp_path / "record"
    record.write_text("")
    with reference(*server, "--record", record) as target:
        check(*options, *target)
    return set(record.read_text().split())


READ_ONLY = {
    tool["name"]
    for tool in json.loads((ROOT / "tests/server/catalogue.json").read_text())["tools"]
    if tool.get("annotations", {}).get("readOnlyHint")
}


@pytest.mark.parametrize(
    "server", [[], HTTP, [*HTTP, "--fault", "ignores-headers"]], ids=" ".join
)
def test_only_read_only_tools_run(tmp_path, server):
    assert tools_run(tmp_path, server) == READ_ONLY


def test_options_widen_narrow_and_close_the_gate(tmp_path):
    assert tools_run(tmp_path, [], "--call", "touch") == READ_ONLY | {"touch"}
    assert tools_run(tmp_path, [], "--no-call", "ask_*", "--no-call", "echo") == {
        name for name in READ_ONLY - {"echo"} if not name.startswith("ask_")
    }
    assert tools_run(tmp_path, HTTP, "--no-calls", "--config", CONFIG) == set()
    assert "delete_everything" not in tools_run(tmp_path, HTTP, "--config", CONFIG)


def test_only_and_skip_select_rules():
    faulty = ["--", SERVER, "--fault", "stdio.stdout.only-messages"]
    only = check("--only", "stdio.stdout.*", *faulty)
    assert (only.status, only.having("fail", "pass", "skip")) == (
        1,
        {"stdio.stdout.only-messages"},
    )
    assert check("--skip", "stdio.*", *faulty).status == 0


def test_fail_on_warn():
    faulty = ["--", SERVER, "--fault", "tools.name.length"]
    assert check(*faulty).status == 0
    assert check("--fail-on", "warn", *faulty).status == 1


@pytest.mark.parametrize("server", [[], HTTP], ids=" ".join)
def test_one_job_gives_the_same_verdicts_or_leaves_them_untested(server):
    with reference(*server) as target:
        usual, alone = verdicts(check(*target)), verdicts(check("--jobs", "1", *target))
    changed = {key for key in usual if alone[key] != usual[key]}
    assert {alone[key] for key in changed} <= {"untested", "skip"}
    assert len(changed) < 8, changed


DISTANT = ["--delay", "35"]


def sessions_used(trace):
    return len({json.loads(line)["channel"] for line in trace.read_text().splitlines()})


@pytest.mark.parametrize("server", [[], [*HTTP, "--sse"]], ids=" ".join)
def test_distant_server_gets_more_sessions_and_the_same_verdicts(server, tmp_path):
    def run(*options, delay=DISTANT):
        with reference(*server, *delay) as target:
            report = check("--trace", tmp_path / "trace", *options, *target)
        return verdicts(report), sessions_used(tmp_path / "trace")

    near, _ = run(delay=[])
    distant, sessions = run()
    limited, fewer_sessions = run("--jobs", "4")
    assert distant == limited == near
    assert sessions >= fewer_sessions + 3


def test_server_that_exits_on_every_broken_message_is_tested_to_the_end():
    sturdy = check("--", SERVER)
    brittle = check("--", SERVER, "--fault", "advice.stdio.invalid-input-exits/any")
    assert brittle.having("untested") == sturdy.having("untested")


@pytest.mark.parametrize("jobs", [2, 3, 4])
def test_jobs_bounds_the_processes_and_changes_no_verdict(jobs, tmp_path):
    trace = tmp_path / "trace"
    report = check("--jobs", jobs, "--trace", trace, "--", SERVER)
    lives = {}
    for number, line in enumerate(trace.read_text().splitlines()):
        lives.setdefault(json.loads(line)["channel"], []).append(number)
    spans = [range(lines[0], lines[-1]) for lines in lives.values()]
    assert max(sum(one.start in each for each in spans) for one in spans) <= jobs
    assert verdicts(report) == verdicts(check("--", SERVER))


def test_a_wait_that_is_cut_short_draws_no_verdict():
    server = [SERVER, "--era", "modern", "--fault", "odd/slow-beside-subscription"]
    report = check("--max-time", "1", "--", *server)
    assert (report.status, report.having("fail", "warn", "note")) == (3, set())


def test_form_is_untested_when_no_answer_changes_the_result():
    report = check("--", SERVER, "--fault", "odd/same-reply-to-any-form")
    assert report.result("elicitation.form.validates-answer")["verdict"] == "untested"


def test_http_server_that_fails_everything_is_blamed_for_nothing_else():
    with reference(*HTTP, "--fault", "field/errors-for-ever") as target:
        report = check(*target)
    assert report.having("fail", "warn") == {"jsonrpc.response.sent"}, report.text
    assert report.status == 3


def test_one_job_names_the_request_that_ends_an_http_server():
    with reference(*HTTP, "--fault", "field/dies-on-array") as target:
        report = check("--jobs", "1", *target)
    assert "array of one number" in report.result("jsonrpc.response.sent")["message"]


def test_large_catalogue_is_checked_whole_and_sampled_for_calls(tmp_path):
    record = tmp_path / "record"
    report = check(
        "--", SERVER, "--era", "modern", "--tools", "1000", "--record", record
    )
    assert report.status == 0, report.text
    assert "one in 11 was called" in report.text
    assert 90 < len(set(record.read_text().split())) < 110


def test_trace_holds_both_directions(tmp_path):
    trace = tmp_path / "trace.jsonl"
    report = check("--trace", trace, "--", SERVER)
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert (
        sum(line["direction"] == "sent" for line in lines)
        == report.json["summary"]["requests"]
    )
    assert any("supportedVersions" in line.get("text", "") for line in lines)


def test_failure_shows_bytes_and_commands():
    with reference(*HTTP, "--fault", "http.header.method-mismatch") as target:
        report = check(*target)
    evidence = report.result("http.header.method-mismatch")["evidence"]
    assert "-32020" in evidence["expected"] and "status 200" in evidence["actual"]
    assert evidence["command"].startswith("curl ")
    assert "--only http.header.method-mismatch" in evidence["rerun"]
    assert "Mcp-Method" in report.text and "modelcontextprotocol.io" in report.text


@pytest.mark.parametrize("transport", [[], HTTP, [*HTTP, "--sse"]], ids=" ".join)
@pytest.mark.parametrize(
    ("fault", "rule", "shown"),
    [
        ("ping.answered/not-empty", "ping.answered", '"status":"pong"'),
        ("progress.increases/falls", "progress.increases", '"progress":0'),
        (
            "logging.capability-declared/legacy",
            "logging.capability-declared",
            "notifications/message",
        ),
    ],
)
def test_printed_command_shows_the_fault(transport, fault, rule, shown):
    with reference("--era", "legacy", "--fault", fault, *transport) as target:
        report = check("--timeout", "2", "--config", CONFIG, *target)
        command = report.result(rule)["evidence"]["command"]
        pasted = subprocess.run(["sh", "-c", command], capture_output=True, check=False)
    assert shown in pasted.stdout.decode(), command


@pytest.mark.parametrize(
    ("fault", "rule", "shown"),
    [
        (
            "logging.only-when-asked/sticky",
            "logging.only-when-asked",
            "notifications/message",
        ),
        (
            "stateless.no-carry-over/capabilities",
            "stateless.no-carry-over",
            "sampling/createMessage",
        ),
        ("stdio.framing.reads-lines", "stdio.framing.reads-lines", "-32700"),
    ],
)
def test_printed_command_prepares_the_process(fault, rule, shown):
    report = check("--", SERVER, "--era", "modern", "--fault", fault)
    command = report.result(rule)["evidence"]["command"]
    pasted = subprocess.run(["sh", "-c", command], capture_output=True, check=False)
    assert shown in pasted.stdout.decode(), command


@pytest.mark.parametrize("transport", [[], HTTP], ids=" ".join)
def test_no_request_takes_an_id_that_awaits_its_response(transport, tmp_path):
    with reference("--era", "modern", *transport) as target:
        check("--config", CONFIG, "--trace", tmp_path / "trace", *target)
    awaited, sent = set(), 0
    for line in map(json.loads, (tmp_path / "trace").read_text().splitlines()):
        try:
            message = json.loads(line.get("text", ""))
            key = line["channel"], json.dumps(message["id"])
        except (ValueError, TypeError, KeyError):
            continue
        if line["direction"] == "received" and "method" not in message:
            awaited.discard(key)
        elif (
            line["direction"] == "sent"
            and "method" in message
            and message["id"] is not None
        ):
            assert key not in awaited
            awaited.add(key)
            sent += 1
    assert sent > 200


def test_errors_for_the_parts_of_a_line_blame_no_later_request():
    report = check("--", SERVER, "--fault", "stdio.framing.reads-lines/long-too")
    assert report.having("fail", "warn") == {"stdio.framing.reads-lines"}, report.text


def test_a_503_that_names_a_pause_is_waited_out():
    with reference(*HTTP, "--fault", "odd/busy") as busy, reference(*HTTP) as idle:
        assert verdicts(check(*busy)) == verdicts(check(*idle))


def test_list_that_depends_on_the_connection_names_what_differs():
    rule = "tools.list.connection-independent"
    assert "unlocked" in check("--", SERVER, "--fault", rule).result(rule)["message"]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (["--", "./no-such-command"], "No such file"),
        (
            ["--", "sh", "-c", "echo usage: oops; echo went wrong >&2; exit 7"],
            "status 7",
        ),
    ],
)
def test_what_is_no_server_gets_a_cause_and_no_failures(target, cause):
    report = check(*target)
    assert (report.status, report.json["results"]) == (3, [])
    assert cause in report.text


HELD_UP_ONCE = """
import os, select, sys, time
poller = select.poll()
poller.register(0, select.POLLIN)
if not poller.poll()[0][1] & select.POLLIN and not os.path.exists(sys.argv[1]):
    os.mkdir(sys.argv[1])
    time.sleep(30)
os.execv(sys.argv[2], sys.argv[2:])
"""


def test_a_start_that_is_held_up_once_is_no_failure_to_exit(tmp_path):
    held = tmp_path / "held"
    wrapper = [sys.executable, "-c", HELD_UP_ONCE, held]
    report = check("--", *wrapper, SERVER, "--era", "modern")
    assert held.exists()
    assert report.result("stdio.eof.exits")["verdict"] == "pass"


@pytest.mark.parametrize(("habits", "verdict"), [([], "pass"), (["gives-up"], "note")])
def test_a_request_that_is_cut_short_counts_as_dropped(habits, verdict):
    report = check("--", sys.executable, ROOT / "tests/e2e/fuzz_server.py", *habits)
    assert report.result("advice.stdio.eof-drops-pending")["verdict"] == verdict


def test_wrong_path_gets_a_cause():
    with reference(*HTTP) as (url,):
        report = check(url + "-typo")
    assert (report.status, report.json["results"]) == (3, [])
    assert "404" in report.text and "path" in report.text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "no target"),
        (["localhost:3000"], "http://"),
        (["--timeout", "soon", "--", SERVER], "--timeout"),
        (
            ["--only", "stdio.stdout.only-message", "--", SERVER],
            "stdio.stdout.only-messages",
        ),
        (["--revision", "2025", "--", SERVER], "--revision"),
        (["--update-baseline", "--", SERVER], "--baseline"),
    ],
)
def test_wrong_usage(arguments, complaint):
    done = mcpassay("check", *arguments)
    assert done.returncode == 2
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            '{\n"tools": {"a": {"argument": {}}}}',
            "line 2: /tools/a/argument is not a known key",
        ),
        (
            '{"triggers": {\n\n"slow": {}}}',
            'line 3: /triggers/slow lacks the key "tool"',
        ),
        ('{"resources": "notes://today"}', "is a string, but must be an array"),
        ('{"tokens": {"valid": "NOT_SET_ANYWHERE"}}', "environment variable"),
        ('{\n"tools" {}}', "line 2: expected ':'"),
    ],
)
def test_bad_configuration_names_line_and_cause(tmp_path, text, complaint):
    (tmp_path / "config.json").write_text(text)
    done = mcpassay("check", "--config", tmp_path / "config.json", "--", SERVER)
    assert done.returncode == 2
    assert complaint in done.stderr


def test_preset_ignores_what_the_server_lacks():
    report = check("--config", "conformance", "--", SERVER)
    assert (report.status, report.having("warn")) == (0, set()), report.text
