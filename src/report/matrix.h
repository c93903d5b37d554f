// Several reports side by side: a row for each rule, a column for each report.
#ifndef REPORT_MATRIX_H
#define REPORT_MATRIX_H

#include "report/digest.h"
#include "report/report.h"

typedef struct {
    const result *worst;  // over the revisions; NULL when the report lacks the rule
    const problem *found; // when `worst` is a note, warning or failure
} matrix_cell;

typedef struct {
    const result *sample; // for the rule's id and text
    verdict worst;
    matrix_cell *cells;
} matrix_row;

typedef struct {
    const char *name;
    LIST(matrix_row *) rows;
} matrix_area;

typedef struct {
    const char *label;
    const digest *view;
} matrix_column;

typedef struct {
    arena *memory;
    LIST(matrix_column) columns;
    LIST(matrix_area *) areas;
} matrix;

matrix *matrix_new(arena *memory, const labelled_report *reports, size_t count);
verdict matrix_cell_verdict(matrix_cell cell);
// What the signs mean.
const char *matrix_legend(const matrix *grid);

#endif
