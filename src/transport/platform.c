#include "transport/platform.h"

#include "base/file.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int MOST_GENERATIONS = 100;
constexpr int DESCRIPTORS_WITHOUT_CLOSE_RANGE = 4096;

void platform_adopt_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void platform_isolate_child(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) != 0) { // before Linux 5.11
        for (int fd = 3; fd < DESCRIPTORS_WITHOUT_CLOSE_RANGE; fd++) {
            fcntl(fd, F_SETFD, FD_CLOEXEC);
        }
    }
}

typedef struct {
    pid_t id, parent, group;
} process_entry;
typedef LIST(process_entry) process_table;

static process_table read_processes(arena *memory) {
    process_table found = {0};
    glob_t paths = {0};
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        slice text;
        char *at = file_read(memory, paths.gl_pathv[i], &text) ? NULL : strrchr(text.data, ')');
        if (at && strlen(at) > 4) {
            process_entry entry = {.id = (pid_t)strtol(text.data, NULL, 10)};
            entry.parent = (pid_t)strtol(at + 4, &at, 10);
            entry.group = (pid_t)strtol(at, NULL, 10);
            LIST_ADD(memory, found, entry);
        }
    }
    globfree(&paths);
    return found;
}

void platform_kill_children(void) {
    // Killing a child hands its own children to us, hence the rounds.
    for (int round = 0; round < MOST_GENERATIONS && waitpid(-1, NULL, WNOHANG) >= 0; round++) {
        arena *memory = arena_new();
        process_table all = read_processes(memory);
        for (size_t i = 0; i < all.count; i++) {
            if (all.items[i].parent == getpid() && kill(all.items[i].id, SIGKILL) == 0) {
                waitpid(all.items[i].id, NULL, 0);
            }
        }
        arena_free(memory);
    }
}

static bool group_holds_socket(arena *memory, pid_t group, slice inode) {
    const char *wanted = arena_format(memory, "socket:[%.*s]", SLICE_ARG(inode));
    process_table all = read_processes(memory);
    bool held = false;
    for (size_t i = 0; i < all.count; i++) {
        glob_t links = {0};
        if (all.items[i].group == group) {
            glob(arena_format(memory, "/proc/%d/fd/*", all.items[i].id), GLOB_NOSORT, NULL, &links);
        }
        for (size_t k = 0; k < links.gl_pathc; k++) {
            char link[64] = {0};
            held |= readlink(links.gl_pathv[k], link, sizeof link - 1) > 0 && text_is(link, wanted);
        }
        globfree(&links);
    }
    return held;
}

// The table prints an address as 32-bit words in hexadecimal.
static const char *address_text(arena *memory, slice hex) {
    uint32_t words[4] = {0};
    for (size_t i = 0; i < COUNT(words); i++) {
        words[i] = (uint32_t)strtoul(arena_text(memory, slice_part(hex, i * 8, 8)), NULL, 16);
    }
    return inet_ntop(hex.len > 8 ? AF_INET6 : AF_INET, words, arena_alloc(memory, INET6_ADDRSTRLEN),
                     INET6_ADDRSTRLEN);
}

const char *platform_wide_listener(arena *memory, pid_t group, unsigned port) {
    enum { LOCAL = 1, STATE = 3, INODE = 9, COLUMNS };
    for (int version = 0; version < 2; version++) {
        slice rest = {0};
        file_read(memory, arena_format(memory, "/proc/%d/net/tcp%s", group, version ? "6" : ""),
                  &rest);
        while (rest.len) {
            slice line = slice_next(&rest, '\n');
            slice columns[COLUMNS];
            for (size_t i = 0; i < COLUMNS; i++) {
                columns[i] = slice_word(&line);
            }
            slice hex = slice_next(&columns[LOCAL], ':');
            if (!slice_is(columns[STATE], "0A") || strtoul(columns[LOCAL].data, NULL, 16) != port) {
                continue;
            }
            const char *address = address_text(memory, hex);
            if (!text_starts(address, "127.") && !text_starts(address, "::ffff:127.") &&
                !text_is(address, "::1") && group_holds_socket(memory, group, columns[INODE])) {
                return address;
            }
        }
    }
    return NULL;
}
