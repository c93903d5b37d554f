// Files compiled into the program by embed_files() in CMakeLists.txt. An array of them is sorted
// by name and ends with a NULL name.
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include "base/slice.h"

typedef struct {
    const char *name;
    slice bytes;
} embedded_file;

#endif
