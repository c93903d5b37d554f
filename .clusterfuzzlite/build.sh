#!/bin/bash
set -euo pipefail
fuzz/build.sh

# The image that runs the targets has none of our dependencies.
mkdir -p "$OUT/lib"
cp -L "$(pkg-config --variable=libdir libcjson)/libcjson.so.1" \
  "$(pkg-config --variable=libdir libpcre2-8)/libpcre2-8.so.0" "$OUT/lib/"
