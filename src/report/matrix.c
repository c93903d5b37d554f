#include "report/writers.h"

#include <stdio.h>

typedef struct {
    matrix *grid;
    size_t width;
    table areas, rows;
} builder;

verdict matrix_cell_verdict(matrix_cell cell) {
    return cell.worst ? cell.worst->verdict : VERDICT_SKIP;
}

static matrix_row *row_of(builder *build, const char *area_title, const result *item) {
    arena *memory = build->grid->memory;
    matrix_row *row = table_get(&build->rows, slice_of(item->id));
    if (row) {
        return row;
    }
    matrix_area *group = table_get(&build->areas, slice_of(area_title));
    if (!group) {
        group = ARENA_NEW(memory, matrix_area);
        group->name = area_title;
        table_put(&build->areas, memory, slice_of(area_title), group);
        LIST_ADD(memory, build->grid->areas, group);
    }
    row = ARENA_NEW(memory, matrix_row);
    row->sample = item;
    row->cells = arena_alloc(memory, build->width * sizeof(matrix_cell));
    table_put(&build->rows, memory, slice_of(item->id), row);
    LIST_ADD(memory, group->rows, row);
    return row;
}

static void fill_column(builder *build, size_t column, const digest *view) {
    for (size_t i = 0; i < view->areas.count; i++) {
        const area *group = view->areas.items[i];
        for (size_t j = 0; j < group->results.count; j++) {
            const result *item = group->results.items[j];
            matrix_row *row = row_of(build, group->name, item);
            if (item->verdict > matrix_cell_verdict(row->cells[column])) {
                row->cells[column].worst = item;
            }
            row->worst = item->verdict > row->worst ? item->verdict : row->worst;
        }
    }
    for (size_t i = 0; i < view->problems.count; i++) {
        const problem *found = view->problems.items[i];
        matrix_cell *cell = &row_of(build, NULL, found->first)->cells[column];
        cell->found = cell->worst == found->first ? found : cell->found;
    }
}

matrix *matrix_new(arena *memory, const labelled_report *reports, size_t count) {
    const catalogue *rules = catalogue_load(memory);
    builder build = {.grid = ARENA_NEW(memory, matrix), .width = count};
    build.grid->memory = memory;
    for (size_t i = 0; i < count; i++) {
        const digest *view = digest_new(memory, rules, reports[i].report);
        LIST_ADD(memory, build.grid->columns, (matrix_column){reports[i].label, view});
        fill_column(&build, i, view);
    }
    return build.grid;
}

constexpr int ID_WIDTH = 44;

// Room for a column's number, and a blank before it.
static int column_width(const matrix *grid) {
    return grid->columns.count < 100 ? 3 : 1 + snprintf(NULL, 0, "%zu", grid->columns.count);
}

static void write_terminal_row(buffer *out, const matrix *grid, const matrix_row *row,
                               bool colour) {
    buffer_format(out, "  %-*s", ID_WIDTH, visible_text(grid->memory, row->sample->id));
    const char *gutter = arena_format(grid->memory, "%*s", column_width(grid) - 1, "");
    for (size_t i = 0; i < grid->columns.count; i++) {
        verdict which = matrix_cell_verdict(row->cells[i]);
        buffer_text(out, gutter);
        buffer_text(out, coloured(grid->memory, colour, which, verdict_sign(which)));
    }
    buffer_byte(out, '\n');
}

void write_matrix_terminal(buffer *out, const matrix *grid, terminal_style style) {
    for (size_t i = 0; i < grid->columns.count; i++) {
        const digest *view = grid->columns.items[i].view;
        buffer_format(out, "%3zu  ", i + 1);
        write_escaped(out, report_write_visible, "%t: %t\n     %s: %s\n",
                      grid->columns.items[i].label, view->server, digest_outcome(view),
                      tally_text(grid->memory, &view->counts, false));
    }
    buffer_format(out, "\n%-*s", ID_WIDTH + 2,
                  style.verbose ? "Rules" : "Rules with a problem (--verbose: all)");
    for (size_t i = 0; i < grid->columns.count; i++) {
        buffer_format(out, "%*zu", column_width(grid), i + 1);
    }
    buffer_byte(out, '\n');
    for (size_t i = 0; i < grid->areas.count; i++) {
        const matrix_area *group = grid->areas.items[i];
        for (size_t j = 0; j < group->rows.count; j++) {
            if (style.verbose || group->rows.items[j]->worst > VERDICT_PASS) {
                write_terminal_row(out, grid, group->rows.items[j], style.colour);
            }
        }
    }
    buffer_format(out, "\n%s\n", matrix_legend(grid));
}

const char *matrix_legend(const matrix *grid) {
    buffer out = {0};
    for (verdict which = VERDICT_COUNT; which-- > 0;) {
        buffer_format(&out, "%s %s%s", verdict_sign(which), verdict_name(which), which ? ", " : "");
    }
    buffer_text(&out, ". A cell shows the worst of the revisions tested.");
    return buffer_finish(&out, grid->memory).data;
}
