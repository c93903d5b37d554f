"""What a user installs works from any folder, with its sources and build gone."""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import ROOT, SERVER, environment


def run(*command, **options):
    options = {"env": environment(), "timeout": 900} | options
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    """Builds the last commit from its git URL, and installs it in each way."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    top = tmp_path_factory.mktemp("install")
    checkout = top / "checkout"
    build = checkout / "build"
    run("git", "clone", "-q", "--depth=1", ROOT.as_uri(), checkout)
    run("cmake", "-S", checkout, "-B", build)
    run("cmake", "--build", build, "--parallel", str(os.cpu_count()))
    run("cmake", "--install", build, "--prefix", top / "installed")
    run("cpack", cwd=build)
    run("dpkg-deb", "--extract", *build.glob("*.deb"), top / "deb")
    run("dpkg-deb", "--control", *build.glob("*.deb"), top / "deb/DEBIAN")
    run("tar", "-xf", *build.glob("*.tar.gz"), "-C", top)
    shutil.rmtree(checkout)
    (unpacked,) = top.glob("mcpassay-*")
    return {"cmake": top / "installed", "deb": top / "deb/usr", "tarball": unpacked}


@pytest.mark.parametrize("way", ["cmake", "deb", "tarball"])
def test_check_runs_from_another_folder(prefixes, tmp_path, way):
    program = prefixes[way] / "bin/mcpassay"
    reports = ["--json", "r.json", "--html", "r.html"]
    run(program, "check", *reports, "--", SERVER, cwd=tmp_path)
    assert json.loads((tmp_path / "r.json").read_text())["summary"]["pass"] > 20
    assert "<style>" in (tmp_path / "r.html").read_text()
    assert (prefixes[way] / "share/mcpassay/report.schema.json").is_file()


def test_the_deb_names_its_libraries(prefixes):
    control = (prefixes["deb"].parent / "DEBIAN/control").read_text()
    for library in ["libcurl", "libcjson", "libpcre2"]:
        assert re.search(f"^Depends:.*{library}", control, re.MULTILINE)


def options_of(prefix, command):
    text = run(prefix / "bin/mcpassay", command, "--help")
    return set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE))


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_man_page_has_every_option(prefixes):
    page = prefixes["cmake"] / "share/man/man1/mcpassay.1"
    text = run("sh", "-c", 'groff -man -ww -Tascii -P-cbou "$0" 2>&1', page)
    assert "warning:" not in text
    for command in ["check", "fuzz", "replay", "report", "list"]:
        assert options_of(prefixes["cmake"], command) <= set(
            re.findall(r"--[a-z-]+", text)
        )


def bash_offers(prefix, *words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mcpassay; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/mcpassay"
    return set(
        run("bash", "-c", script, completion, prefix / "bin/mcpassay", *words).split()
    )


def test_bash_completes_commands_options_and_rules(prefixes):
    prefix = prefixes["cmake"]
    assert bash_offers(prefix, "rep") == {"replay", "report"}
    assert bash_offers(prefix, "check", "--") >= options_of(prefix, "check")
    assert bash_offers(prefix, "check", "--only", "json.ut") == {"json.utf8"}
    assert bash_offers(prefix, "explain", "json.ut") == {"json.utf8"}
    assert bash_offers(prefix, "check", "--", "node", "--") == set()


# Types a line and a tab into an interactive zsh, and prints the line as it then stands.
ZSH_TYPIST = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=(${(q)1} \$fpath); autoload -U compinit; compinit -uD"
zpty -w shell 'show() { print -r "<<"$BUFFER">>" }; zle -N show; bindkey "^T" show'
zpty -wn shell "$2"$'\t\C-T'
zpty -rm shell line '*<<mcpassay*>>*'
print -r -- $line
"""


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("expl", "explain"),
        ("check --juni", "check --junit"),
        ("explain json.ut", "explain json.utf8"),
    ],
)
def test_zsh_completes_commands_options_and_rules(prefixes, typed, completed):
    prefix = prefixes["cmake"]
    path = {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    functions = prefix / "share/zsh/site-functions"
    command = ["zsh", "-fc", ZSH_TYPIST, "zsh", functions, f"mcpassay {typed}"]
    assert f"<<mcpassay {completed} >>" in run(
        *command, env=environment(**path), timeout=60
    )
