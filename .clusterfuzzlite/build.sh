#!/bin/bash
set -euo pipefail
fuzz/build.sh

# The image that runs the targets has the C and C++ runtimes, and none of our dependencies.
rm -rf "${OUT:?}/lib" && mkdir "$OUT/lib"
find "$OUT" -name 'fuzz_*' -executable -exec ldd {} + |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\./ { print $3 }' |
  sort -u | xargs cp -L -t "$OUT/lib"
