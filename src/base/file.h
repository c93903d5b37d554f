// Whole files.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/arena.h"

// Reads a user's text file (`-` is stdin) into `memory`, NUL-terminated and without a byte order
// mark. If its lines end in CR alone, those become LF. Returns NULL, or the cause: an OS error,
// UTF-16, or more than 256 MB.
const char *file_read(arena *memory, const char *path, slice *text);
// Replaces the file in one step (`-` is stdout). Returns NULL, or the cause.
const char *file_write(const char *path, slice bytes);
// The 1-based line that holds `offset`.
size_t file_line_at(slice text, size_t offset);

#endif
