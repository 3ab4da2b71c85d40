/** @file
 * The output folder, as a record of marks that later runs add to.
 *
 *     private/seed               chosen once, and read by nobody but the instructor
 *     private/lock               held by the one run that may rewrite the folder
 *     private/overrides          the path of the last overrides that were given
 *     private/written/           see grading/draft.h
 *     submissions/KEY/name.cu    the files, as grading/intake.h leaves them
 *     marks/KEY/LAB.json         see grading/mark.h
 */
#ifndef SYNCLAB_GRADING_BOOK_H
#define SYNCLAB_GRADING_BOOK_H

#include "grading/mark.h"

typedef struct {
    char *folder; ///< its real path
    uint64_t seed;
    Basis basis; ///< of today's marks, but for the file
    int lock;
} Book;

/** One student's file of one lab. */
typedef struct {
    const char *key;
    const Lab *lab;
} Work;

typedef LIST(Work) Works;

/* These two return NULL, or what went wrong, to free. The book must be closed either way. */

/** Makes the folder and its seed if need be, and waits for any other run on it to end. */
char *book_claim(Book *book, const char *folder);
/** Opens a folder that another process has claimed, to add marks to it. */
char *book_join(Book *book, const char *folder);
void book_close(Book *book);

/** A path within the folder, to free. */
char *book_path(const Book *book, const char *format, ...) PRINTF_LIKE(2);
/** Reads the file, and says what a mark of it would rest on. False sets `errno`. */
bool book_read_work(const Book *book, Work work, Text *bytes, Basis *basis);
/** False unless there is a mark that still stands. */
bool book_find_mark(const Book *book, Work work, Mark *mark);
/** Whether there is no mark that stands, or only one that is to be retried. */
bool book_lacks_mark(const Book *book, Work work);
/** False sets `errno`. */
bool book_store_mark(const Book *book, Work work, const Mark *mark);
void book_forget_mark(const Book *book, Work work);
/** The mark that stands, or else an undecided one that says there is none. */
Mark book_mark(const Book *book, Work work);

/** A new seed, as the line that private/seed holds. To free. */
char *seed_line(void);

#endif
