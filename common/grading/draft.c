#include "grading/draft.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/markup.h"

void drafts_fail(Drafts *drafts, const char *path)
{
    if (!drafts->fault)
        drafts->fault = xformat("cannot write %s: %s.", path, strerror(errno));
}

FILE *drafts_open(Drafts *drafts, const char *name)
{
    Draft draft = {NULL, xformat("%s/.draft%zu", drafts->folder, drafts->drafts.count),
                   name ? xformat("%s/%s", drafts->folder, name) : NULL};
    draft.file = fopen(draft.draft_path, "w+be");
    if (!draft.file) {
        drafts_fail(drafts, drafts->folder);
        draft.file = xchecked(fopen("/dev/null", "r+be"));
    }
    LIST_PUSH(drafts->drafts, draft);
    return draft.file;
}

char *drafts_finish(Drafts *drafts)
{
    for (size_t i = 0; i < drafts->drafts.count; i++) {
        const Draft *draft = &drafts->drafts.items[i];
        bool failed = ferror(draft->file);
        if (fclose(draft->file) != 0 || failed)
            drafts_fail(drafts, draft->path ? draft->path : drafts->folder);
    }
    for (size_t i = 0; i < drafts->drafts.count; i++) {
        const Draft *draft = &drafts->drafts.items[i];
        if (draft->path && !drafts->fault && rename(draft->draft_path, draft->path) != 0)
            drafts_fail(drafts, draft->path);
        remove(draft->draft_path);
        free(draft->draft_path);
        free(draft->path);
    }
    free(drafts->drafts.items);
    return drafts->fault;
}

void part_append(FILE *to, FILE *part)
{
    char chunk[BUFSIZ];
    fseek(part, 0, SEEK_SET);
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, part));)
        fwrite(chunk, 1, got, to);
}

void markup_write(FILE *to, const char *before, const char *text, const char *after)
{
    Text escaped = {0};
    markup_escape(&escaped, text);
    fprintf(to, "%s%s%s", before, escaped.chars ? escaped.chars : "", after);
    free(escaped.chars);
}
