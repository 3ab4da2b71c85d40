#include "grading/draft.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/edited.h"
#include "util/file.h"
#include "util/markup.h"
#include "util/sha256.h"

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

/* Empty if the file is no CSV, or is not there. */
static Sha256 hash_of_sheet(const char *path)
{
    Text bytes = {0};
    bool found = fnmatch("*.csv", path, 0) == 0 && file_read(path, SIZE_MAX, &bytes);
    Sha256 hash = found ? sha256(bytes.chars, bytes.length) : (Sha256){""};
    free(bytes.chars);
    return hash;
}

static char *hash_path(const Drafts *drafts, const char *name)
{
    return xformat("%s/private/written/%s", drafts->folder, name);
}

static void keep_if_edited(Drafts *drafts, const char *path)
{
    Sha256 hash = hash_of_sheet(path);
    char *record = hash_path(drafts, path_base(path));
    if (!drafts->fault && *hash.hex && !file_holds(record, &(Text){hash.hex, strlen(hash.hex)}))
        drafts->fault = edited_set_aside(drafts->folder, path_base(path), drafts->remarks);
    free(record);
}

static void note_written(Drafts *drafts, const char *path)
{
    Sha256 hash = hash_of_sheet(path);
    char *folder = hash_path(drafts, "");
    char *record = hash_path(drafts, path_base(path));
    if (*hash.hex && !(folder_make(folder) && file_write(record, hash.hex, strlen(hash.hex))))
        drafts_fail(drafts, record);
    free(folder);
    free(record);
}

void drafts_withdraw(Drafts *drafts, const char *name)
{
    char *path = xformat("%s/%s", drafts->folder, name);
    keep_if_edited(drafts, path);
    if (!drafts->fault)
        remove(path);
    free(path);
}

static void give_name(Drafts *drafts, const Draft *draft)
{
    keep_if_edited(drafts, draft->path);
    if (!drafts->fault && rename(draft->draft_path, draft->path) == 0)
        note_written(drafts, draft->path);
    else
        drafts_fail(drafts, draft->path);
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
        if (draft->path)
            give_name(drafts, draft);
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
