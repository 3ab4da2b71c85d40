/** @file
 * Text for a terminal. Everything added here is text: control characters and bytes that are not
 * UTF-8 come out as `\x1b`, so a student's source or output cannot command the terminal.
 */
#ifndef SYNCLAB_REPORT_PAGE_H
#define SYNCLAB_REPORT_PAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "util/text.h"

typedef enum { INK_PLAIN, INK_BOLD, INK_DIM, INK_RED, INK_GREEN, INK_YELLOW } Ink;

typedef struct {
    Text text;
    bool colour;
    unsigned width, column;
    bool screen; ///< it is for a terminal that can move its cursor
} Page;

/** An empty page for `stream`, in colour only if that is a terminal and NO_COLOR is not set. */
Page page_for(FILE *stream);
/** Writes the page out, and empties it. */
void page_flush(Page *page, FILE *stream);

/** Adds to the current line, however long it gets. */
void page_add(Page *page, Ink ink, const char *format, ...) PRINTF_LIKE(3);
void page_newline(Page *page);
/** Clears a terminal. Elsewhere it adds an empty line. */
void page_new_screen(Page *page);
/** Pads the line with spaces up to `column`, or with two if it is that long already. */
void page_tab(Page *page, unsigned column);
/** Adds one line's words, and wraps those that do not fit to `indent`. The last line stays open. */
void page_add_words(Page *page, unsigned indent, Ink ink, const char *words);
/** Goes on from the current column, wraps words to lines indented by `indent`, and ends the line.
 * A newline in `words` starts a new line, and keeps the spaces after it. */
void page_wrap(Page *page, unsigned indent, Ink ink, const char *words);

/** Columns that page_add() would use for `text`, taking each character as one. */
unsigned page_measure(const char *text);

#endif
