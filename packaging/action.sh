#!/usr/bin/env bash
# The GitHub Action: builds mcpassay, runs `check`, and publishes the summary and the outputs.
# Its inputs are the INPUT_* variables that action.yml sets.
set -euo pipefail

refuse() {
    echo "::error title=mcpassay::$1"
    echo "exit-code=2" >>"${GITHUB_OUTPUT:-/dev/null}"
    exit 2
}

# Appends the words of input $1, whose text is $2, to `arguments`. Quotes group; nothing expands.
add_words() {
    xargs -r true <<<"$2" || refuse "the input '$1' has an unmatched quote"
    mapfile -d '' -O "${#arguments[@]}" arguments < <(xargs -r printf '%s\0' <<<"$2")
}

install_libraries() {
    if hash make 2>/dev/null && pkg-config --exists libcurl libcjson libpcre2-8; then
        return
    fi
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -q
    "${as_root[@]}" apt-get install -qy --no-install-recommends make pkg-config \
        libcurl4-openssl-dev libcjson-dev libpcre2-dev
}

build() {
    local folder=${RUNNER_TEMP:?}/mcpassay-build
    echo "::group::Build mcpassay"
    install_libraries
    cmake -S "$(dirname "$0")/.." -B "$folder" ||
        refuse "the build needs GCC 16 or Clang 22, and CMake 4.4; install them, or give 'binary'"
    cmake --build "$folder" --target mcpassay --parallel "$(nproc)"
    echo "::endgroup::"
    program=$folder/mcpassay
}

[[ -n ${INPUT_COMMAND:-}${INPUT_URL:-}${INPUT_ARGS:-} ]] ||
    refuse "give the server as the input 'command', 'url' or both"

reports=$(realpath -m -- "${INPUT_REPORTS:-mcpassay-reports}")
arguments=(
    --json "$reports/report.json" --junit "$reports/report.xml" --sarif "$reports/report.sarif"
    --html "$reports/report.html" --markdown "$reports/report.md" --fail-on "${INPUT_FAIL_ON:-fail}"
)
[[ -z ${INPUT_BASELINE:-} ]] || arguments+=(--baseline "$INPUT_BASELINE")
add_words args "${INPUT_ARGS:-}"
[[ -z ${INPUT_URL:-} ]] || arguments+=("$INPUT_URL")
if [[ -n ${INPUT_COMMAND:-} ]]; then
    arguments+=(--)
    add_words command "$INPUT_COMMAND"
fi

program=${INPUT_BINARY:-}
[[ -n $program ]] || build

mkdir -p "$reports"
rm -f "$reports"/report.{json,xml,sarif,html,md} # an earlier step's must not pass for this one's
status=0
"$program" check "${arguments[@]}" || status=$?

if [[ -f $reports/report.md ]]; then
    cat "$reports/report.md" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
fi
printf 'exit-code=%s\nreports=%s\n' "$status" "$reports" >>"${GITHUB_OUTPUT:-/dev/null}"
exit "$status"
