/* The labs' files, and the ways in which a user may name a lab. */
#include "cli/course.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "harness/installation.h"
#include "harness/settings.h"
#include "util/file.h"

const char *course_root(void)
{
    return installation_course();
}

char *lab_file_path(const Lab *lab)
{
    char *name = lab_file_name(lab);
    char *path = xformat("%s/labs/%s/%s", course_root(), lab->name, name);
    free(name);
    return path;
}

char *lab_lesson_path(const Lab *lab)
{
    return xformat("%s/labs/%s/README.md", course_root(), lab->name);
}

bool lab_is_present(const Lab *lab)
{
    char *folder = xformat("%s/labs/%s", course_root(), lab->name);
    bool present = access(folder, F_OK) == 0;
    free(folder);
    return present;
}

static _Noreturn void refuse_no_course(void)
{
    refuse("there are no labs in %s. Go to your course's folder, or start one:\n%s init DIR",
           installation_has_course() ? course_root() : "this folder", front_door());
}

const Lab *const *present_labs(void)
{
    static LIST(const Lab *) labs;
    if (!labs.count) {
        for (const Lab *const *lab = course_labs; *lab; lab++)
            if (lab_is_present(*lab))
                LIST_PUSH(labs, *lab);
        LIST_PUSH(labs, NULL);
    }
    if (!labs.items[0])
        refuse_no_course();
    return labs.items;
}

static const char *short_name(const Lab *lab)
{
    return strchr(lab->name, '_') + 1;
}

/* `real` is the lab's own file, or a folder with the lab's name. */
static bool is_at(const Lab *lab, const char *real)
{
    char *path = lab_file_path(lab);
    char *own = realpath(path, NULL);
    bool found = strcmp(path_base(real), lab->name) == 0 || (own && strcmp(own, real) == 0);
    free(path);
    free(own);
    return found;
}

const Lab *find_lab(const char *word)
{
    char *real = realpath(word, NULL);
    const Lab *const *lab = course_labs;
    while (*lab && !lab_is_named(*lab, word) && !(real && is_at(*lab, real)))
        lab++;
    free(real);
    return *lab;
}

/* The name that `word` misspells, or else the only one that holds it, or NULL. */
static const char *likely_lab(const char *word)
{
    const char *nearest = NULL;
    const char *holder = NULL;
    unsigned holders = 0;
    for (const Lab *const *lab = course_labs; *lab; lab++) {
        nearest = nearer_word(word, nearer_word(word, nearest, (*lab)->name), short_name(*lab));
        if (strcasestr((*lab)->name, word)) {
            holder = (*lab)->name;
            holders++;
        }
    }
    return nearest ? nearest : holders == 1 ? holder : NULL;
}

void refuse_lab(const char *word, const char *expected)
{
    const char *likely = likely_lab(word);
    if (likely)
        refuse("'%s' is not %s. Did you mean %s?", word, expected, likely);
    Text names = {0};
    text_append(&names, "", 0);
    for (const Lab *const *lab = course_labs; *lab; lab++)
        text_printf(&names, "%s%s", names.length ? ", " : "", (*lab)->name);
    refuse("'%s' is not %s. The labs, by number or name, are %s.", word, expected, names.chars);
}

void require_stage(const Lab *lab, unsigned stage)
{
    if (stage > lab_stage_count(lab))
        refuse("%s has stages 1 to %u, and no stage %u.", lab->name, lab_stage_count(lab), stage);
}

const Lab *named_lab(const char *word)
{
    const Lab *lab = find_lab(word ? word : ".");
    if (word && !lab)
        refuse_lab(word, "a lab");
    if (!installation_has_course())
        refuse_no_course();
    return lab;
}

const Lab *choose_lab(const char *word)
{
    const Lab *named = named_lab(word);
    if (named)
        return named;
    const Lab *const *lab = present_labs();
    while (lab[1] && lab_is_finished(*lab))
        lab++;
    return *lab;
}
