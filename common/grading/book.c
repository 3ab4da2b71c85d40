#include "grading/book.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/installation.h"
#include "runtime/child.h"
#include "util/file.h"

char *book_path(const Book *book, const char *format, ...)
{
    Text path = {0};
    text_printf(&path, "%s/", book->folder);
    va_list args;
    va_start(args, format);
    text_vprintf(&path, format, args);
    va_end(args);
    return text_take(&path);
}

char *seed_line(void)
{
    uint64_t seed = 0;
    while (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        if (errno != EINTR)
            abort();
    return xformat("%" PRIu64 "\n", seed >> 2 | UINT64_C(1) << 62);
}

static char *read_seed(Book *book)
{
    enum { LONGEST = 100 };
    char *path = book_path(book, "private/seed");
    Text text = {0};
    char *fault = NULL;
    if (file_read(path, LONGEST, &text)) {
        char *end;
        errno = 0;
        book->seed = strtoull(text.chars, &end, 10);
        if (!isdigit((unsigned char)*text.chars) || errno || end[strspn(end, " \r\n")])
            fault = xformat("%s must hold one whole number. Remove it to have a new seed chosen, "
                            "and all work judged again.",
                            path);
    } else {
        fault = xformat("cannot read %s: %s.", path, strerror(errno));
    }
    free(text.chars);
    free(path);
    return fault;
}

/* The stages are compiled into this program, so its bytes stand for them too. */
static char *hash_checker(Sha256 *hash)
{
    char *stub = installation_library("stub");
    const char *const parts[] = {"/proc/self/exe", keeper_program(), stub};
    Text bytes = {0};
    char *fault = NULL;
    for (size_t i = 0; i < COUNT_OF(parts) && !fault; i++)
        if (!file_read(parts[i], SIZE_MAX, &bytes))
            fault = xformat("cannot read %s: %s. Build SyncLab again.", parts[i], strerror(errno));
    *hash = sha256(bytes.chars, bytes.length);
    free(bytes.chars);
    free(stub);
    return fault;
}

static char *read_basis(Book *book)
{
    const Toolkit *toolkit = installation_toolkit();
    char *fault = toolkit->fault ? xstrdup(toolkit->fault) : read_seed(book);
    if (fault)
        return fault;
    char *digits = xformat("%" PRIu64, book->seed);
    book->basis.seed = sha256(digits, strlen(digits));
    free(digits);
    snprintf(book->basis.nvcc, sizeof book->basis.nvcc, "%s", toolkit->version);
    return hash_checker(&book->basis.checker);
}

char *book_join(Book *book, const char *folder)
{
    *book = (Book){.folder = realpath(folder, NULL), .lock = -1};
    return book->folder ? read_basis(book)
                        : xformat("cannot open %s: %s.", folder, strerror(errno));
}

static bool holds(const Book *book, const char *name)
{
    char *path = book_path(book, "%s", name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

/* Grading replaces these whole, so they must not be somebody's own. */
static char *check_is_ours(const Book *book)
{
    static const char *const replaced[] = {
        "submissions", "feedback",  "similarity",  "grades.csv",   "students.csv",
        "copies.csv",  "junit.xml", "summary.txt", "summary.html", "attention.csv"};
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        if (holds(book, replaced[i]) && !holds(book, "private/lock"))
            return xformat("%s/%s is there already, and grading would replace it. Name a new "
                           "folder with --out.",
                           book->folder, replaced[i]);
    return NULL;
}

static bool take_lock(Book *book)
{
    char *private = book_path(book, "private");
    char *path = book_path(book, "private/lock");
    if (folder_make(private) && chmod(private, 0700) == 0)
        book->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    free(private);
    free(path);
    if (book->lock >= 0 && flock(book->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fputs("Another run is grading into this folder. Waiting for it to end.\n", stderr);
        flock(book->lock, LOCK_EX);
    }
    return book->lock >= 0;
}

static bool make_seed(const Book *book)
{
    char *path = book_path(book, "private/seed");
    char *line = seed_line();
    bool ok = access(path, F_OK) == 0 ||
              (file_replace(path, line, strlen(line)) && chmod(path, 0600) == 0);
    free(line);
    free(path);
    return ok;
}

char *book_claim(Book *book, const char *folder)
{
    *book = (Book){.lock = -1};
    bool is_new = access(folder, F_OK) != 0;
    if (folder_make(folder) && (!is_new || chmod(folder, 0700) == 0))
        book->folder = realpath(folder, NULL);
    char *fault = book->folder ? check_is_ours(book) : NULL;
    if (fault)
        return fault;
    if (!book->folder || !take_lock(book) || !make_seed(book))
        return xformat("cannot write in %s: %s.", folder, strerror(errno));
    return read_basis(book);
}

void book_close(Book *book)
{
    close_fd(&book->lock);
    free(book->folder);
    book->folder = NULL;
}

bool book_read_work(const Book *book, Work work, Text *bytes, Basis *basis)
{
    char *name = lab_file_name(work.lab);
    char *path = book_path(book, "submissions/%s/%s", work.key, name);
    bool ok = file_read(path, SIZE_MAX, bytes);
    *basis = book->basis;
    if (ok)
        basis->file = sha256(bytes->chars, bytes->length);
    free(name);
    free(path);
    return ok;
}

static char *mark_path(const Book *book, Work work)
{
    return book_path(book, "marks/%s/%s.json", work.key, work.lab->name);
}

bool book_find_mark(const Book *book, Work work, Mark *mark)
{
    char *path = mark_path(book, work);
    Text bytes = {0};
    Basis today;
    bool stands = mark_read(mark, work.lab, path) && book_read_work(book, work, &bytes, &today) &&
                  basis_equal(&mark->basis, &today);
    if (!stands)
        mark_free(mark);
    free(bytes.chars);
    free(path);
    return stands;
}

bool book_lacks_mark(const Book *book, Work work)
{
    Mark mark;
    bool lacks = !book_find_mark(book, work, &mark) || mark.retry;
    mark_free(&mark);
    return lacks;
}

bool book_store_mark(const Book *book, Work work, const Mark *mark)
{
    char *folder = book_path(book, "marks/%s", work.key);
    char *path = mark_path(book, work);
    bool ok = folder_make(folder) && mark_write(mark, work.lab, path);
    free(folder);
    free(path);
    return ok;
}

void book_forget_mark(const Book *book, Work work)
{
    char *path = mark_path(book, work);
    unlink(path);
    free(path);
}

Mark book_mark(const Book *book, Work work)
{
    Mark mark;
    if (book_find_mark(book, work, &mark))
        return mark;
    return mark_undecided("it has not been judged since the file, the checker, nvcc or the seed "
                          "last changed");
}
