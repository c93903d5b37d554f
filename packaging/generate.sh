#!/bin/sh
# Usage: generate.sh MCPASSAY FOLDER
# Writes the man page and the bash and zsh completions from the program's --help texts.
set -eu
program=$1
folder=$2
here=$(dirname "$0")
mkdir -p "$folder"

for command in check fuzz replay lint report list explain; do
    echo "@$command"
    "$program" "$command" --help
done >"$folder/help.txt"
version=$("$program" --version)

for format in 1 bash zsh; do
    awk -v format="$format" -v version="$version" -f "$here/from-help.awk" \
        "$folder/help.txt" "$here/mcpassay.$format.in" >"$folder/mcpassay.$format"
done
