#include "unit.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/random.h"
#include "base/revision.h"
#include "base/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(arena_blocks_are_zeroed_aligned_and_apart) {
    rng dice = {1};
    LIST(slice) blocks = {0};
    for (int i = 0; i < 500; i++) {
        size_t size = rng_below(&dice, i % 50 ? 100 : 100000);
        char *block = arena_alloc(scratch, size);
        ck_assert_uint_eq((uintptr_t)block % sizeof(double), 0);
        ck_assert(!size || (!block[0] && memcmp(block, block + 1, size - 1) == 0));
        LIST_ADD(scratch, blocks, (slice){memset(block, i, size), size});
    }
    for (size_t i = 0; i < blocks.count; i++) {
        slice block = blocks.items[i];
        ck_assert(!block.len || (block.data[0] == (char)i && block.data[block.len - 1] == (char)i));
    }
    arena_clear(scratch);
    ck_assert_str_eq(arena_format(scratch, "%s-%d", "a", 1), "a-1");
}
END_TEST

START_TEST(a_buffer_is_a_queue_of_bytes) {
    rng dice = {2};
    buffer queue = {0};
    size_t added = 0;
    size_t dropped = 0;
    for (int i = 0; i < 500; i++) {
        for (size_t count = 1 + rng_below(&dice, 300); count; count--) {
            buffer_byte(&queue, (char)added++);
        }
        size_t drop = rng_below(&dice, queue.len + 1);
        buffer_drop(&queue, drop);
        dropped += drop;
        ck_assert_uint_eq(queue.len, added - dropped);
        ck_assert(!queue.data[queue.len] && (!queue.len || queue.data[0] == (char)dropped));
    }
    buffer_format(&queue, "%300000d", 1);
    buffer_clear(&queue);
    ck_assert_ptr_null(queue.data);
    ck_assert_str_eq(buffer_finish(&queue, scratch).data, "");
}
END_TEST

START_TEST(a_table_agrees_with_an_array) {
    constexpr int KEYS = 700;
    rng dice = {3};
    const char *model[KEYS] = {0};
    table entries = {0};
    for (int i = 0; i < 5000; i++) {
        size_t key = rng_below(&dice, KEYS);
        slice name = arena_copy(scratch, (slice){(const char *)&key, key ? sizeof key : 0});
        ck_assert_ptr_eq(table_get(&entries, name), model[key]);
        ck_assert_ptr_eq(table_put(&entries, scratch, name, name.data), model[key]);
        model[key] = name.data;
    }
}
END_TEST

START_TEST(slices_clamp_split_and_compare) {
    slice rest = slice_of(" a\tbc \r\n");
    ck_assert(slice_is(slice_word(&rest), "a") && slice_is(rest, "bc"));
    ck_assert(slice_is(slice_part(rest, 1, 9), "c") && !slice_from(rest, 9).len);
    rest = slice_of("a,,b");
    ck_assert(slice_is(slice_next(&rest, ','), "a") && !slice_next(&rest, ',').len);
    ck_assert(slice_is(slice_next(&rest, ','), "b") && !rest.len);
    slice with_nul = {"a\0b", 3};
    ck_assert(!slice_is(with_nul, "a") && !slice_is_nocase(with_nul, "Axb") &&
              slice_ends(with_nul, "b"));
    ck_assert_uint_eq(slice_find(with_nul, slice_of("b")), 2);
    ck_assert(!slice_contains(slice_of(NULL), "a") && !slice_trim(slice_of(NULL)).len);
    ck_assert(text_among("bc", "a bc") && !text_among("b", "a bc") && !text_among(NULL, "a"));
    ck_assert(!text_is(NULL, NULL) && !text_starts(NULL, ""));
}
END_TEST

// Saved campaigns depend on the sequence.
START_TEST(random_numbers_are_splitmix64) {
    rng dice = {0};
    ck_assert_uint_eq(rng_next(&dice), 0xE220A8397B1DCDAFU);
    ck_assert_uint_eq(rng_below(&dice, 0), 0);
}
END_TEST

START_TEST(revisions_and_ranges_parse) {
    for (revision which = 0; which < REVISION_COUNT; which++) {
        ck_assert_uint_eq(revision_parse_range(slice_of(revision_name(which))),
                          REVISION_BIT(which));
    }
    ck_assert_uint_eq(revision_parse_range(slice_of("ALL")), REVISIONS_ALL);
    ck_assert_uint_eq(revision_parse_range(slice_of("2025-03-26..2025-06-18")), 6);
    ck_assert_uint_eq(revision_parse_range(slice_of("2025-06-18..2025-03-26")), 0);
    ck_assert_uint_eq(revision_parse_range(slice_of("2025-06-18..")), 0);
}
END_TEST

START_TEST(files_keep_their_mode_and_links_and_name_their_faults) {
    char folder[] = P_tmpdir "/mcpassay-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    const char *path = arena_format(scratch, "%s/file", folder);
    const char *link = arena_format(scratch, "%s/link", folder);
    slice text;
    ck_assert_ptr_nonnull(file_read(scratch, path, &text));
    ck_assert_ptr_nonnull(file_read(scratch, folder, &text));
    ck_assert_ptr_nonnull(file_write(arena_format(scratch, "%s/no/file", folder), slice_of("a")));
    ck_assert_ptr_null(file_write(path, (slice){"\xFF\xFE{\0", 4}));
    ck_assert_ptr_nonnull(strstr(file_read(scratch, path, &text), "UTF-16"));
    ck_assert(chmod(path, 0600) == 0 && symlink(path, link) == 0);
    ck_assert_ptr_null(file_write(link, slice_of("\xEF\xBB\xBFx\r\ny")));
    ck_assert_ptr_null(file_read(scratch, path, &text));
    ck_assert_str_eq(text.data, "x\r\ny");
    ck_assert_uint_eq(file_line_at(text, 3), 2);
    ck_assert_ptr_null(file_write(link, slice_of("x\ry\r")));
    ck_assert_ptr_null(file_read(scratch, path, &text));
    ck_assert_str_eq(text.data, "x\ny\n");
    struct stat status;
    ck_assert(stat(path, &status) == 0 && (status.st_mode & 0777U) == 0600);
    ck_assert(unlink(link) == 0 && unlink(path) == 0 && rmdir(folder) == 0); // no draft is left
}
END_TEST

START_TEST(a_long_quotation_is_cut_between_words) {
    const char *words = "one two three four five six seven eight nine";
    ck_assert_str_eq(
        arena_format(scratch, "%d%% %.40s|%.40s|%.41s|%.2s", 5, words, "short", words, words),
        "5% one two three four five six seven...|short|one two three four five six seven...|on");
    const char *word = arena_format(scratch, "%0600d", 0);
    ck_assert_str_eq(arena_format(scratch, "(%.550s)", word), "(...)");
    ck_assert_str_eq(arena_format(scratch, "%.*s", 600, word), word);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, arena_blocks_are_zeroed_aligned_and_apart);
    tcase_add_test(tests, a_buffer_is_a_queue_of_bytes);
    tcase_add_test(tests, a_long_quotation_is_cut_between_words);
    tcase_add_test(tests, a_table_agrees_with_an_array);
    tcase_add_test(tests, slices_clamp_split_and_compare);
    tcase_add_test(tests, random_numbers_are_splitmix64);
    tcase_add_test(tests, revisions_and_ranges_parse);
    tcase_add_test(tests, files_keep_their_mode_and_links_and_name_their_faults);
}
