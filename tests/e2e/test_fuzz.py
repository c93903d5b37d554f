"""`mcpassay fuzz` against servers that the tests start on loopback."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import MCPASSAY, SERVER, environment, mcpassay, reference, serving
from test_faults import hosted

SMALL = ["--", sys.executable, str(Path(__file__).with_name("fuzz_server.py"))]
PLANTED = {
    bug["name"].removeprefix("planted/"): bug
    for bug in json.loads(subprocess.check_output([SERVER, "--list-planted"]))
}


@dataclass
class Campaign:
    status: int
    output: str
    summary: dict
    findings: list


def fuzz(out, *arguments, runs=2000, seed=1, **options):
    limits = ["--runs", runs, "--seed", seed, "--out", out]
    done = mcpassay("fuzz", *limits, *arguments, **options)
    summary = json.loads((out / "summary.json").read_text())
    findings = sorted((out / "findings").iterdir())
    return Campaign(done.returncode, done.stdout + done.stderr, summary, findings)


def target_of(server):
    return hosted(list(server)) if "--http" in server else ["--", SERVER, *server]


def with_bugs(*names):
    faults = [word for name in names for word in ("--fault", f"planted/{name}")]
    return [*PLANTED[names[0]]["server"], *faults]


def start(out, target):
    command = [MCPASSAY, "fuzz", "--timeout", "2", "--seed", "1", "--time", "100"]
    return subprocess.Popen(
        [*command, "--out", str(out), *target],
        stdout=subprocess.PIPE,
        env=environment(),
        text=True,
    )


@pytest.mark.parametrize(
    "server",
    ["", "--http 0", "--http 0 --stream", "--http 0 --sse", "--revision 2025-03-26"],
)
def test_the_clean_server_gives_no_finding(server, tmp_path):
    with reference(*server.split()) as target:
        done = fuzz(tmp_path, *target, runs=3000)
    assert (done.status, done.findings) == (0, []), done.output
    assert done.summary["inputs"] == 3000
    assert done.summary["findings"] == 0 < done.summary["seconds"]
    assert any((tmp_path / "corpus").iterdir())


@pytest.mark.parametrize(
    "name",
    [
        "value/nul",
        "value/null-params",
        "value/empty-cursor",
        "value/charset",
        "value/base64-name",
        "value/fraction",
        "pair/negative-dry-run",
        "pair/token-is-id",
        "steps/resubscribe",
        "steps/deleted-session",
    ],
)
def test_a_finding_is_small_and_replays_until_it_is_fixed(name, tmp_path):
    with start(tmp_path, target_of(with_bugs(name))) as campaign:
        title, command = campaign.stdout.readline(), campaign.stdout.readline()
        campaign.send_signal(signal.SIGINT)
        assert campaign.wait() == 1
    assert title.startswith(f"FOUND {PLANTED[name]['rule']}: ")
    words = shlex.split(command)
    steps = re.findall(r"^> s", Path(words[2]).read_text(), re.MULTILINE)
    assert len(steps) == (3 if name.startswith("steps") else 1)
    failing = mcpassay(*words[1:])
    assert (failing.returncode, "still failing" in failing.stdout) == (1, True)
    fixed = mcpassay("replay", words[2], *target_of(PLANTED[name]["server"]))
    assert (fixed.returncode, "fixed: " in fixed.stdout) == (0, True), fixed.stdout


def test_shallow_bugs_are_reported_once_and_starve_no_other(tmp_path):
    bugs = with_bugs("value/wide-id", "value/nul", "pair/opposites")
    # Ample: on a busy machine a wait can run long, and the inputs then differ.
    done = fuzz(tmp_path, *target_of(bugs), runs=32000)
    crashes = [each for each in done.findings if each.name.startswith("crash")]
    words = [re.findall("panic: (.*)", each.read_text())[0] for each in crashes]
    expected = ["division by zero", "embedded null byte", "id out of range"]
    assert sorted(words) == expected, done.output
    assert done.status == 1 and len(done.findings) <= 4


def test_a_symptom_that_the_server_survives_costs_one_start(tmp_path):
    starts = tmp_path / "starts"
    counted = ["--", "sh", "-c", 'echo >> "$0"; exec "$@"', starts, SERVER]
    with start(tmp_path, [*counted, *with_bugs("value/fraction")]) as campaign:
        campaign.stdout.readline()
        campaign.terminate()
    # Detection, the campaign's own sessions, and the confirmation.
    assert len(starts.read_text()) <= 5


def test_state_left_by_earlier_trials_does_not_spoil_a_finding(tmp_path):
    with start(tmp_path, [*SMALL, "remembers"]) as campaign:
        command = [campaign.stdout.readline() for _ in range(2)][1]
        campaign.terminate()
    assert mcpassay(*shlex.split(command)[1:]).returncode == 1


def test_a_race_is_one_finding(tmp_path):
    done = fuzz(tmp_path, *SMALL, "racy", runs=300)
    races = [each for each in done.findings if "several replays" in each.read_text()]
    assert (len(races), done.summary["inputs"]) == (1, 300), done.output


@pytest.mark.parametrize("rule", ["robustness", "http-5xx", "header-agreement"])
def test_the_rules_of_findings_are_explained_but_not_listed(rule):
    text = " ".join(mcpassay("explain", f"fuzz.{rule}").stdout.split())
    assert "Not a finding: " in text and "Usual fix" in text
    assert f"fuzz.{rule}" not in mcpassay("list", "--json").stdout


def test_a_kill_loses_no_finding_and_the_folder_is_resumed(tmp_path):
    target = target_of(with_bugs("pair/opposites"))
    with start(tmp_path / "first", target) as campaign:
        campaign.stdout.readline()
        campaign.kill()
    saved = next((tmp_path / "first/findings").glob("crash-*.case"))
    fuzz(tmp_path / "second", "--", SERVER, runs=300, seed=2)
    shutil.copytree(tmp_path / "first", tmp_path / "second", dirs_exist_ok=True)
    done = fuzz(tmp_path / "second", *target, runs=60, seed=3)
    assert [each["file"] for each in done.summary["details"]] == [
        f"findings/{saved.name}"
    ]


def test_the_folder_of_release_0_1_is_resumed(tmp_path):
    stored = Path(__file__).parents[1] / "fixtures/campaign-format-1"
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    (finding,) = (stored / "findings").iterdir()
    target = target_of(with_bugs("value/wide-id"))
    assert mcpassay("replay", finding, *target).returncode == 1
    assert [each.name for each in fuzz(tmp_path, *target, runs=20).findings] == [
        finding.name
    ]
    for entry in (stored / "corpus").iterdir():
        assert (tmp_path / "corpus" / entry.name).read_bytes() == entry.read_bytes()


def test_a_hang_in_the_first_call_of_a_tool_is_found(tmp_path):
    (tmp_path / "findings").mkdir()
    (tmp_path / "findings/earlier.case").write_text(
        "case a hang\nrule jsonrpc.response.sent\n"
        '> s1 tools/call {"name":"echo","arguments":{"text":""}}\n'
    )
    done = fuzz(tmp_path, "--timeout", "1", *SMALL, "hangs", runs=4)
    assert (done.status, done.summary["slow_calls"]) == (1, 0), done.output


@pytest.mark.parametrize("command", [["check"], ["fuzz", "--runs", "5"]], ids=str)
def test_a_misspelt_tool_draws_a_remark(command, tmp_path):
    policy = ["--no-call", "ehco", "--no-call", "search_*"]
    done = mcpassay(*command, *policy, *SMALL, cwd=tmp_path)
    said = " ".join((done.stdout + done.stderr).split())
    assert re.findall(r'--no-call names the tool "(.*?)"', said) == ["ehco"]


def test_too_many_jobs_are_refused(tmp_path):
    done = mcpassay("fuzz", "--jobs", "65", "--out", tmp_path, *SMALL)
    assert (done.returncode, "at most 64" in done.stderr) == (2, True)


def test_dying_on_invalid_input_is_labelled_robustness(tmp_path):
    done = fuzz(tmp_path, *SMALL, "fragile", runs=1000)
    assert [each["rule"] for each in done.summary["details"]] == ["fuzz.robustness"]
    assert "unreadable input" in done.findings[0].read_text()
    assert mcpassay("replay", done.findings[0], *SMALL, "fragile").returncode == 1
    assert mcpassay("replay", done.findings[0], *SMALL).returncode == 0


def test_a_slow_tool_an_echo_and_silence_on_bad_input_are_no_findings(tmp_path):
    done = fuzz(tmp_path, "--timeout", 2, *SMALL, "sleeps", runs=1000)
    assert (done.status, done.findings) == (0, []), done.output
    assert done.summary["slow_calls"] > 0


def test_an_open_world_tool_runs_only_if_it_is_named(tmp_path):
    assert fuzz(tmp_path / "closed", *SMALL, runs=500).status == 0
    assert fuzz(tmp_path / "open", "--call", "search_web", *SMALL, runs=500).status == 1


def test_no_file_holds_a_credential_and_stderr_stays_a_comment(tmp_path):
    token = "sesame_opens_this_door"
    done = fuzz(tmp_path, *SMALL, "leaks", env={"API_TOKEN": token})
    files = [each.read_text() for each in tmp_path.rglob("*.*")]
    assert token not in done.output + "".join(files)
    text = done.findings[0].read_text()
    assert "bad token ${API_TOKEN}\n#   case injected" in text and "\x1b" not in text


def sent_with(seed, folder):
    folder.mkdir()
    log = folder / "sent"
    # The other tools answer with the time in their state, or after a timer.
    calls = ["--no-call", "ask_*", "--no-call", "report"]
    server = ["--", "sh", "-c", 'tee -a "$0" | "$1" --era modern', log, SERVER]
    fuzz(folder, *calls, *server, runs=1400, seed=seed)
    return log.read_bytes()


def test_the_same_seed_gives_the_same_inert_inputs(tmp_path):
    first = sent_with(5, tmp_path / "a")
    assert first == sent_with(5, tmp_path / "b") != sent_with(6, tmp_path / "c")
    assert not re.search(rb"\.\./|\$\(|`|; ?[a-z]|/etc|127\.0|localhost", first)
    hosts = set(re.findall(rb"(?:http|ftp|ws)s?://([\w.-]+)", first))
    assert all(host.endswith(b".invalid") for host in hosts)


@pytest.mark.parametrize("server", ["", "--http 0 --fault ignores-headers"])
def test_the_gate_holds_for_mutants_of_forbidden_calls(server, tmp_path):
    (tmp_path / "corpus").mkdir()
    shutil.copy(Path(__file__).with_name("fuzz_forbidden.case"), tmp_path / "corpus")
    record = tmp_path / "ran"
    with reference(*server.split(), "--record", str(record)) as target:
        done = fuzz(tmp_path, "--no-call", "add", *target, runs=5000)
    ran = set(record.read_text().split())
    allowed = {"echo", "media", "route", "plot", "report"}
    assert {name for name in ran if not name.startswith("ask_")} == allowed
    assert done.summary["blocked"] > 50


def test_a_bare_url_that_dies_leaves_its_suspects(tmp_path):
    server = with_bugs("pair/negative-dry-run")
    with serving(SERVER, *server) as url:
        done = fuzz(tmp_path, url, runs=100000)
    assert (done.status, len(done.findings)) == (1, 1), done.output
    assert "URL -- COMMAND" in done.output
    assert mcpassay("replay", done.findings[0], *target_of(server)).returncode == 1


@pytest.mark.parametrize("owned", [False, True])
def test_a_server_with_one_session_in_its_life_is_fuzzed(owned, tmp_path):
    server = ["--http", "0", "--fault", "odd/one-session/dual-era"]
    with serving(SERVER, *server) as url:
        done = fuzz(tmp_path, *(hosted(server) if owned else [url]))
    assert (done.status, done.summary["inputs"]) == (0, 2000), done.output


def test_jobs_share_the_runs_and_the_findings(tmp_path):
    target = target_of(with_bugs("pair/opposites"))
    done = fuzz(tmp_path, "--no-call", "[!a]*", "--jobs", 3, *target, runs=4000)
    assert (done.summary["inputs"], done.summary["findings"]) == (4000, 1), done.output
    assert len(done.findings) == 1


def test_the_rate_is_kept(tmp_path):
    done = fuzz(tmp_path, "--rate", 50, *SMALL, runs=40)
    assert done.summary["inputs"] / done.summary["seconds"] <= 50


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["https://example.invalid/mcp"], "--allow-remote"),
        (["--runs", "1.5", *SMALL], "--runs takes"),
        (["--seed", "-1", *SMALL], "--seed takes"),
        (["--out", "/dev/null/out", *SMALL], "cannot make the folder"),
        (["--out", "broken", *SMALL], "a.case: line 1"),
        ([], "no target"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_sent(arguments, cause, tmp_path):
    (tmp_path / "broken/corpus").mkdir(parents=True)
    (tmp_path / "broken/corpus/a.case").write_text("nonsense\n")
    done = mcpassay("fuzz", *arguments, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_server_that_does_not_start_is_not_tested(tmp_path):
    done = fuzz(tmp_path, "--", "sh", "-c", "echo no licence >&2")
    assert (done.status, "no licence" in done.output) == (3, True), done.output


def test_the_same_seed_keeps_the_same_corpus_over_http(tmp_path):
    kept = []
    for out in tmp_path / "a", tmp_path / "b":
        with reference("--http", "0", "--era", "modern") as target:
            fuzz(out, "--no-call", "ask_*", "--no-call", "report", *target, runs=1000)
        kept.append(sorted(each.name for each in (out / "corpus").iterdir()))
    assert kept[0] == kept[1] != []
