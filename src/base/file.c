#include "base/file.h"

#include "base/buffer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int LARGEST_FILE = 256 << 20;

const char *file_read(arena *memory, const char *path, slice *text) {
    bool piped = text_is(path, "-");
    FILE *file = piped ? stdin : fopen(path, "rb");
    if (!file) {
        return strerror(errno);
    }
    buffer bytes = {0};
    char chunk[65536];
    while (bytes.len <= LARGEST_FILE && !feof(file) && !ferror(file)) {
        buffer_add(&bytes, (slice){chunk, fread(chunk, 1, sizeof chunk, file)});
    }
    const char *cause = ferror(file) ? strerror(errno) : NULL;
    if (!piped) {
        fclose(file);
    }
    if (bytes.len > LARGEST_FILE) {
        buffer_free(&bytes);
        return "larger than the limit of 256 MB";
    }
    if (!slice_contains(buffer_slice(&bytes), "\n")) {
        for (size_t i = 0; i < bytes.len; i++) {
            bytes.data[i] = (char)(bytes.data[i] == '\r' ? '\n' : bytes.data[i]);
        }
    }
    *text = slice_without_bom(buffer_finish(&bytes, memory));
    if (slice_starts(*text, "\xFF\xFE") || slice_starts(*text, "\xFE\xFF") ||
        (text->len >= 2 && (!text->data[0] || !text->data[1]))) {
        return "saved as UTF-16 or not text; save it as UTF-8";
    }
    return cause;
}

static const char *write_all(FILE *file, slice bytes) {
    if (!file) {
        return strerror(errno);
    }
    bool written = bytes.len == 0 || fwrite(bytes.data, 1, bytes.len, file) == bytes.len;
    written &= (file == stdout ? fflush(file) : fclose(file)) == 0;
    return written ? NULL : strerror(errno);
}

const char *file_write(const char *path, slice bytes) {
    if (text_is(path, "-")) {
        return write_all(stdout, bytes);
    }
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        return write_all(fopen(path, "wb"), bytes); // a device or a pipe cannot be replaced
    }
    char *resolved = realpath(path, NULL); // keep a symbolic link
    const char *final = resolved ? resolved : path;
    buffer draft = {0};
    buffer_format(&draft, "%s.%ld.tmp", final, (long)getpid());
    const char *cause = write_all(fopen(draft.data, "wbx"), bytes);
    if (!cause &&
        ((exists && chmod(draft.data, existing.st_mode) != 0) || rename(draft.data, final) != 0)) {
        cause = strerror(errno);
    }
    if (cause) {
        unlink(draft.data);
    }
    buffer_free(&draft);
    free(resolved);
    return cause;
}

size_t file_line_at(slice text, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset && i < text.len; i++) {
        line += text.data[i] == '\n';
    }
    return line;
}
