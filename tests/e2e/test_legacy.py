"""Choosing revisions on every transport, and what a legacy-only server is told."""

import pytest
from harness import CONFIG, check, reference

LEGACY = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
MODERN = "2026-07-28"
TRANSPORTS = {"stdio": [], "http": ["--http", "0"], "sse": ["--http", "0", "--sse"]}


def revisions(report):
    return {each["revision"] for each in report.json["results"]}


@pytest.mark.parametrize("over", TRANSPORTS)
def test_all_revisions_of_the_clean_server_pass(over):
    with reference(*TRANSPORTS[over]) as target:
        report = check("--config", CONFIG, "--revision", "all", *target)
    assert report.having("fail", "warn", "note") == set(), report.text
    assert revisions(report) == ({LEGACY[0]} if over == "sse" else {*LEGACY, MODERN})


@pytest.mark.parametrize("over", TRANSPORTS)
@pytest.mark.parametrize("demanded", [*LEGACY, MODERN])
def test_demanded_revision_is_tested_or_fails(over, demanded):
    with reference(
        "--era", "legacy", "--revision", "2025-06-18", *TRANSPORTS[over]
    ) as target:
        report = check("--revision", demanded, *target)
    served = demanded <= (LEGACY[0] if over == "sse" else "2025-06-18")
    assert revisions(report) == {demanded}
    assert report.having("fail") == (set() if served else {"revision.demanded"})
    assert report.status == (not served), report.text


@pytest.mark.parametrize(
    ("server", "said", "unsaid"),
    [
        ([], ["Send no requests", "logging/setLevel", "-32002"], ["Mcp-", "GET"]),
        (TRANSPORTS["http"], ["Mcp-Session-Id", "GET stream"], ["HTTP+SSE"]),
        (TRANSPORTS["sse"], ["HTTP+SSE"], ["Mcp-Session-Id"]),
        (
            [*TRANSPORTS["http"], "--fault", "odd/no-sessions"],
            ["server/discover"],
            ["Mcp-Session-Id", "GET stream", "logging"],
        ),
    ],
)
def test_migration_list_follows_what_was_seen(server, said, unsaid):
    with reference("--era", "legacy", *server) as target:
        advice = " ".join(check(*target).json["summary"]["migration"])
    assert [word for word in said + unsaid if word in advice] == said


def test_dual_era_server_has_nothing_to_migrate():
    with reference() as target:
        assert check(*target).json["summary"]["migration"] == []
