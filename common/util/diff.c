/* The textbook table of longest common subsequences gives a list of edits, which is then cut into
 * hunks wherever enough unchanged lines lie between two changes. */
#include "util/diff.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

enum { CONTEXT = 3 };

typedef struct {
    const char *start;
    size_t length;
} Line;
typedef LIST(Line) Lines;

typedef struct {
    char mark; ///< ' ', '-' or '+'
    Line line;
    size_t before, after; ///< how many lines of each text come earlier
} Edit;
typedef LIST(Edit) Edits;

static Lines split(const char *text)
{
    Lines lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        LIST_PUSH(lines, (Line){text, length - (length && text[length - 1] == '\r')});
        text += length + (text[length] != '\0');
    }
    return lines;
}

static bool same_line(Line a, Line b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The cell at row i and column j counts the lines that a[i...] and b[j...] can have in common. */
static unsigned *common_table(Lines a, Lines b)
{
    size_t row = b.count + 1;
    unsigned *table = xcalloc((a.count + 1) * row, sizeof *table);
    for (size_t i = a.count; i--;) {
        for (size_t j = b.count; j--;) {
            unsigned *cell = &table[i * row + j];
            unsigned skipping = cell[row] > cell[1] ? cell[row] : cell[1];
            *cell = same_line(a.items[i], b.items[j]) ? cell[row + 1] + 1 : skipping;
        }
    }
    return table;
}

static Edits list_edits(Lines a, Lines b)
{
    size_t row = b.count + 1;
    unsigned *table = common_table(a, b);
    Edits edits = {0};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const unsigned *cell = &table[i * row + j];
        Edit edit = {.before = i, .after = j};
        if (i < a.count && j < b.count && same_line(a.items[i], b.items[j]))
            edit.mark = ' ';
        else
            edit.mark = i < a.count && (j == b.count || cell[row] >= cell[1]) ? '-' : '+';
        edit.line = edit.mark == '+' ? b.items[j] : a.items[i];
        LIST_PUSH(edits, edit);
        i += edit.mark != '+';
        j += edit.mark != '-';
    }
    free(table);
    return edits;
}

static bool is_near_change(Edits edits, size_t at)
{
    for (size_t i = at > CONTEXT ? at - CONTEXT : 0; i <= at + CONTEXT && i < edits.count; i++)
        if (edits.items[i].mark != ' ')
            return true;
    return false;
}

static void append_hunk(Text *text, const Edit *first, const Edit *last)
{
    size_t before = last->before + (last->mark != '+') - first->before;
    size_t after = last->after + (last->mark != '-') - first->after;
    text_printf(text, "@@ -%zu,%zu +%zu,%zu @@\n", first->before + (before > 0), before,
                first->after + (after > 0), after);
    for (const Edit *edit = first; edit <= last; edit++)
        text_printf(text, "%c%.*s\n", edit->mark, (int)edit->line.length, edit->line.start);
}

char *diff_lines(const char *before, const char *after)
{
    Lines a = split(before);
    Lines b = split(after);
    Edits edits = list_edits(a, b);
    Text text = {0};
    for (size_t first = 0; first < edits.count; first++) {
        size_t end = first;
        while (end < edits.count && is_near_change(edits, end))
            end++;
        if (end > first)
            append_hunk(&text, &edits.items[first], &edits.items[end - 1]);
        first = end;
    }
    free(a.items);
    free(b.items);
    free(edits.items);
    return text_take(&text);
}
