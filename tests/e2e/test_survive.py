"""A run ends by itself, whatever the server does. bench/survive holds it to time and memory."""

import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MCPASSAY, SERVER, environment, mcpassay, read_reports

from rig.hostile import HOSTILE, LEGAL, NO_ENDPOINT, UNREADABLE, Case, elsewhere
from rig.programs import REPORT_FORMATS, report_options, survivors

QUICK = [case for case in HOSTILE if case.stage != "listed" or case.statuses == (3,)]
BEHAVIOURS = sorted({case.behaviour for case in QUICK + LEGAL})


def limits(case):
    """A time-out is short only where it has to run out, since a busy machine can stall for seconds."""
    if case.behaviour.startswith(("too-slow", "late-once", "endless-pages", "429")):
        return ["--timeout", 2]  # the other requests must be in time
    garbled = UNREADABLE in case.cause and case.transport != "http"
    if garbled or "no answer" in case.cause or NO_ENDPOINT in case.cause:
        never_starts = (case.stage, case.transport) == ("first", "stdio")
        return ["--timeout", 0.5, "--start-timeout", 4 if never_starts else 60]
    return ["--timeout", 30]


def run(case, folder):
    folder.mkdir(parents=True)
    options = [*limits(case), *report_options(folder)]
    options += ["--no-call", "lookup_[12]"] * (case.behaviour == "large-result")
    slow = "1.2" if case.behaviour.startswith("too-slow") else "0.4"
    with elsewhere() as address:
        env = {"ELSEWHERE": address, "SLOW_SECONDS": slow, "FLOOD_PAUSE": "0.2"}
        done = mcpassay("check", *options, *case.target(), env=env, cwd=folder)
    shown = f"{case}\n{done.stdout}"
    assert done.returncode in case.statuses, shown
    assert re.search(case.cause, " ".join(done.stdout.split())), shown
    read_reports(folder)
    assert survivors(folder) == [], shown


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_ends_as_it_should(behaviour, tmp_path):
    """The runs mostly wait, so several go at once."""
    cases = [case for case in QUICK + LEGAL if case.behaviour == behaviour]
    folders = [tmp_path / str(case).replace("/", "_") for case in cases]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, cases, folders))


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_reports_and_no_process(tmp_path, transport, number):
    target = Case("silence+stubborn", "opened", transport).target()
    command = [MCPASSAY, "check", "--timeout", "60", *report_options(tmp_path), *target]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(), stdout=subprocess.PIPE, text=True
    ) as checker:
        wait_until(lambda: len(survivors(tmp_path)) >= 5)
        checker.send_signal(number)
        assert "interrupted" in checker.communicate(timeout=60)[0]
    assert checker.returncode == 3
    read_reports(tmp_path)
    assert survivors(tmp_path) == []


def test_a_misspelt_tool_in_the_config_is_named(tmp_path):
    (tmp_path / "config").write_text('{"triggers": {"slow": {"tool": "Typo"}}}')
    done = mcpassay("check", "--config", tmp_path / "config", "--", SERVER)
    assert 'names the tool "Typo"' in done.stdout


def test_max_time_never_passes():
    target = Case("silence", "calls", "stdio").target()
    done = mcpassay("check", "--max-time", 1, *target)
    assert (done.returncode, "--max-time" in done.stdout) == (3, True)


@pytest.mark.parametrize("option", [*REPORT_FORMATS, "trace"])
def test_a_full_disk_is_an_error(option):
    done = mcpassay("check", f"--{option}", "/dev/full", "--", SERVER)
    assert done.returncode == 2
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_useless_stdout_is_an_error(redirection):
    shell = ["sh", "-c", f'exec "$@" {redirection}', "-"]
    done = mcpassay("check", "--", SERVER, prefix=shell)
    assert done.returncode == 2
    assert "cannot write to standard output" in done.stderr
