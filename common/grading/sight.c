#include "grading/sight.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/installation.h"
#include "util/file.h"

void arguments_add(Arguments *arguments, const char *const *words)
{
    for (; *words; words++)
        LIST_PUSH(*arguments, xstrdup(*words));
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? xstrdup(name) : NULL;
    char *list = xstrdup(getenv("PATH"));
    char *found = NULL;
    for (char *rest = list, *folder; !found && (folder = strsep(&rest, ":"));) {
        char *path = xformat("%s/%s", folder, name);
        if (*folder == '/' && access(path, X_OK) == 0 && !is_folder(path))
            found = xstrdup(path);
        free(path);
    }
    free(list);
    return found;
}

static const Place *place_at(const Sight *sight, const char *path)
{
    for (size_t i = 0; i < sight->count; i++)
        if (strcmp(sight->items[i].path, path) == 0)
            return &sight->items[i];
    return NULL;
}

/* The first to claim a path keeps it, so secrets go in first. */
static void add_place(Sight *sight, PlaceKind kind, const char *path, const char *target)
{
    if (!place_at(sight, path))
        LIST_PUSH(*sight, (Place){kind, xstrdup(path), xstrdup(target)});
}

static void hide(Sight *sight, const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        add_place(sight, PLACE_SECRET, real, NULL);
    free(real);
}

/* A second name becomes a link and not a second mount, which would show the secrets within. */
static void show(Sight *sight, const char *path)
{
    char *real = *path == '/' ? realpath(path, NULL) : NULL;
    if (real && strcmp(real, "/") != 0) {
        add_place(sight, PLACE_SHOWN, real, NULL);
        if (!strstr(path, "/.."))
            add_place(sight, PLACE_LINK, path, real);
    }
    free(real);
}

static void show_list(Sight *sight, const char *variable)
{
    char *list = xstrdup(getenv(variable));
    for (char *rest = list, *path; (path = strsep(&rest, ":"));) {
        for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
            path[end - 1] = '\0';
        show(sight, path);
    }
    free(list);
}

static char *parent_of(const char *path)
{
    return xformat("%.*s", (int)(path_base(path) - path - 1), path);
}

/* For PREFIX/bin/gcc, all of PREFIX, unless that holds far more than a compiler. */
static void show_prefix(Sight *sight, const char *program)
{
    char *bin = parent_of(program);
    char *prefix = *bin ? parent_of(bin) : xstrdup("");
    const char *home = getenv("HOME");
    const Place *known = place_at(sight, prefix);
    bool too_much = !*prefix || strcmp(path_base(bin), "bin") != 0 || !strcmp(prefix, "/tmp") ||
                    (home && path_is_within(home, prefix)) ||
                    (known && known->kind == PLACE_SECRET);
    show(sight, too_much ? program : prefix);
    free(bin);
    free(prefix);
}

static void show_program(Sight *sight, const char *name)
{
    char *path = name && *name ? find_program(name) : NULL;
    char *real = path && *path == '/' ? realpath(path, NULL) : NULL;
    if (real) {
        show_prefix(sight, path);
        show_prefix(sight, real);
    }
    free(path);
    free(real);
}

/* The headers lead to the real toolkit when nvcc is a script that calls another. */
static void show_toolkit(Sight *sight)
{
    const Toolkit *toolkit = installation_toolkit();
    show_program(sight, toolkit->nvcc);
    show(sight, toolkit->include);
    const char *targets = strstr(toolkit->include, "/targets/");
    const char *end = targets ? targets : path_base(toolkit->include) - 1;
    char *nvcc = xformat("%.*s/bin/nvcc", (int)(end - toolkit->include), toolkit->include);
    show_program(sight, nvcc);
    free(nvcc);
}

static int by_depth(const void *a, const void *b)
{
    const char *first = ((const Place *)a)->path;
    const char *second = ((const Place *)b)->path;
    int longer = (int)strlen(first) - (int)strlen(second);
    return longer ? longer : strcmp(first, second);
}

Sight sight_make(const char *const *secrets)
{
    static const char *const system[] = {"/usr",
                                         "/bin",
                                         "/sbin",
                                         "/lib",
                                         "/lib64",
                                         "/etc/ld.so.cache",
                                         "/etc/ld.so.conf",
                                         "/etc/ld.so.conf.d",
                                         "/libx32",
                                         "/etc/alternatives"};
    Sight sight = {0};
    for (; *secrets; secrets++)
        hide(&sight, *secrets);
    char *ours[] = {installation_file("."), installation_cache(),
                    xstrdup(installation_has_course() ? installation_course() : "")};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        hide(&sight, ours[i]);
        free(ours[i]);
    }
    for (size_t i = 0; i < COUNT_OF(system); i++)
        show(&sight, system[i]);
    show_toolkit(&sight);
    const char *const tools[] = {installation_toolkit()->host_compiler,
                                 getenv("NVCC_CCBIN"),
                                 "gcc",
                                 "as",
                                 "ld",
                                 "addr2line"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        show_program(&sight, tools[i]);
    show_list(&sight, "LD_LIBRARY_PATH");
    show_list(&sight, "SYNCLAB_SANDBOX_SHOW");
    qsort(sight.items, sight.count, sizeof(Place), by_depth);
    return sight;
}

void sight_free(Sight *sight)
{
    for (size_t i = 0; i < sight->count; i++) {
        free(sight->items[i].path);
        free(sight->items[i].target);
    }
    free(sight->items);
    *sight = (Sight){0};
}

/* A place needs a mount only if the nearest that holds it would have it otherwise. */
static bool needs_mount(const Sight *sight, const Place *place)
{
    const Place *holder = NULL;
    for (const Place *other = sight->items; other < place; other++)
        if (path_is_within(place->path, other->path))
            holder = other;
    bool seen = holder && holder->kind != PLACE_SECRET;
    return seen == (place->kind == PLACE_SECRET);
}

void sight_mounts(const Sight *sight, Arguments *options)
{
    for (const Place *place = sight->items; place < sight->items + sight->count; place++) {
        if (!needs_mount(sight, place))
            continue;
        // The folders that bubblewrap makes unasked are shut to other users.
        ADD_WORDS(options, "--dir");
        LIST_PUSH(*options,
                  xformat("%.*s", (int)(path_base(place->path) - place->path), place->path));
        if (place->kind == PLACE_SHOWN)
            ADD_WORDS(options, "--ro-bind", place->path, place->path);
        else if (place->kind == PLACE_LINK)
            ADD_WORDS(options, "--symlink", place->target, place->path);
        else if (is_folder(place->path))
            ADD_WORDS(options, "--tmpfs", place->path);
        else
            ADD_WORDS(options, "--ro-bind", "/dev/null", place->path);
    }
}

void sight_seal(const Sight *sight, Arguments *options)
{
    for (const Place *place = sight->items; place < sight->items + sight->count; place++)
        if (place->kind == PLACE_SECRET && needs_mount(sight, place) && is_folder(place->path))
            ADD_WORDS(options, "--remount-ro", place->path);
}

/* A folder that holds the toolchain must be open, so its other folders stand for it. */
static void add_secret(const Sight *sight, const char *path, Arguments *paths)
{
    bool holds_tools = false;
    for (const Place *place = sight->items; place < sight->items + sight->count; place++) {
        if (place->kind != PLACE_SECRET && strcmp(place->path, path) == 0)
            return;
        holds_tools |= place->kind != PLACE_SECRET && path_is_within(place->path, path);
    }
    DIR *folder = holds_tools ? opendir(path) : NULL;
    if (!folder) {
        ADD_WORDS(paths, path);
        return;
    }
    for (struct dirent *entry; (entry = readdir(folder));) {
        char *inner = xformat("%s/%s", path, entry->d_name);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 && is_folder(inner))
            add_secret(sight, inner, paths);
        free(inner);
    }
    closedir(folder);
}

void sight_secrets(const Sight *sight, Arguments *paths)
{
    for (const Place *place = sight->items; place < sight->items + sight->count; place++)
        if (place->kind == PLACE_SECRET)
            add_secret(sight, place->path, paths);
}
