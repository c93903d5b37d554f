#!/bin/bash
# Builds the fuzz targets by OSS-Fuzz's conventions: $CC, $CXX, $CFLAGS, $CXXFLAGS and
# $LIB_FUZZING_ENGINE say how, $WORK holds the build tree, and $OUT receives the results.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

# Old tags make the search path hold for the libraries that libcurl needs, too.
cmake -S "$here/.." -B "$WORK" -G Ninja -DCMAKE_BUILD_TYPE=None --log-level=WARNING \
  -DCMAKE_C_FLAGS="$CFLAGS" -DCMAKE_CXX_FLAGS="$CXXFLAGS" \
  -DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed,--disable-new-dtags \
  -DCMAKE_BUILD_RPATH="\$ORIGIN/lib" \
  -DMCPASSAY_FUZZ_ENGINE="$LIB_FUZZING_ENGINE"
cmake --build "$WORK" --target fuzz_targets

mkdir -p "$OUT"
for source in "$here"/fuzz_*.c; do
  target=$(basename "$source" .c)
  name=${target#fuzz_}
  cp "$WORK/fuzz/$target" "$OUT/"
  if [[ -f $here/dictionaries/$name.dict ]]; then
    cp "$here/dictionaries/$name.dict" "$OUT/$target.dict"
  fi
  cmake -E chdir "$here/corpus/$name" cmake -E tar cf "$OUT/${target}_seed_corpus.zip" --format=zip .
done
