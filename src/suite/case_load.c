// Finds case files: in a folder, by their path, or built in.
#include "base/embedded.h"
#include "base/file.h"
#include "suite/case.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

extern const embedded_file embedded_cases[];

static int is_case_file(const struct dirent *entry) {
    return fnmatch("*.case", entry->d_name, FNM_CASEFOLD | FNM_PERIOD) == 0;
}

const char *cases_load_any(arena *memory, catalogue *rules, const char *folder, case_list *cases) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_case_file, alphasort);
    const char *error = count < 0 ? arena_format(memory, "%s: %s", folder, strerror(errno)) : NULL;
    for (int i = 0; i < count; i++) {
        const char *file = arena_format(memory, "%s/%s", folder, entries[i]->d_name);
        error = error ? error : cases_load(memory, rules, file, cases);
        free(entries[i]);
    }
    free(entries);
    return error;
}

const char *cases_load(arena *memory, catalogue *rules, const char *path, case_list *cases) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        size_t before = cases->count;
        const char *error = cases_load_any(memory, rules, path, cases);
        return error || cases->count > before
                   ? error
                   : arena_format(memory, "%s: it holds no .case file", path);
    }
    slice text;
    const char *error = file_read(memory, path, &text);
    return error ? arena_format(memory, "%s: %s", path, error)
                 : cases_parse(memory, rules, path, text, cases);
}

void cases_load_built_in(arena *memory, catalogue *rules, case_list *cases) {
    size_t first = cases->count;
    for (const embedded_file *file = embedded_cases; file->name; file++) {
        const char *error = cases_parse(memory, rules, file->name, file->bytes, cases);
        if (error) {
            fprintf(stderr, "mcpassay: internal error: %s\n", error);
            abort();
        }
    }
    for (size_t i = first; i < cases->count; i++) {
        cases->items[i]->built_in = true;
    }
}
