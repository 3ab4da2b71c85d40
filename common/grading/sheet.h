/** @file
 * CSV files, a row at a time. Reading takes them as spreadsheets save them, and keeps each row's
 * bytes so that it can be written back as it was. Writing keeps text from becoming a formula.
 */
#ifndef SYNCLAB_GRADING_SHEET_H
#define SYNCLAB_GRADING_SHEET_H

#include <csv.h>
#include <stdbool.h>
#include <stdio.h>

#include "util/alloc.h"
#include "util/text.h"

typedef struct {
    char *text;        ///< cleanly spelled, with single spaces between its words
    size_t start, end; ///< in Row::bytes, quotes included
} Cell;

typedef struct {
    LIST(Cell) cells;
    Text bytes;    ///< as in the file, to the line's end
    unsigned line; ///< on which it starts
} Row;

typedef enum { ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

typedef struct {
    const char *path;
    char delimiter;
    Row header;
    Row row;     ///< the one last read
    char *fault; ///< why reading stopped early, or NULL

    FILE *file;
    Encoding encoding;
    struct csv_parser parser;
    size_t cell_start, cell_end;
    unsigned line;
    bool row_ended, after_return;
} Sheet;

typedef bool HeaderTest(const Row *row, const void *context);

/** Finds the header among the first rows, and with it the delimiter. Rows after it come next. If
 * this fails, `fault` is set, and ends with `expected`. Close the sheet either way. */
bool sheet_open(Sheet *sheet, const char *path, HeaderTest *is_header, const void *context,
                const char *expected);
/** Reads a row, which may be empty. False at the end, or once there is a fault. */
bool sheet_next(Sheet *sheet);
/** Goes back to before the first row of the file. */
void sheet_rewind(Sheet *sheet);
/** Sets `fault`, with the file and the current line in front. */
void sheet_fail(Sheet *sheet, const char *format, ...) PRINTF_LIKE(2);
/** Returns `fault`, to free. */
char *sheet_close(Sheet *sheet);

/** The index of the first cell that is one of `names` ("a|b"), in any case; or -1. */
int row_find(const Row *row, const char *names);
/** "" where there is no such cell. */
const char *row_text(const Row *row, int column);

/** Writes the current row as it was, but for one cell if `value`, which is ASCII, is not NULL. */
void sheet_copy_row(const Sheet *sheet, int column, const char *value, FILE *to);

/** Writes a cell of a new file, and then `after`. */
void sheet_put(FILE *to, const char *text, char after);

#endif
