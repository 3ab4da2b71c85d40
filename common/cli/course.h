/** @file
 * Where the course's files are, and how far the student has got.
 */
#ifndef SYNCLAB_CLI_COURSE_H
#define SYNCLAB_CLI_COURSE_H

#include "cli/cli.h"
#include "harness/judge.h"
#include "report/page.h"

/** The folder that holds the student's `labs/`. */
const char *course_root(void);
/** Each returns a path to free. */
char *lab_file_path(const Lab *lab);
char *lab_lesson_path(const Lab *lab);
/** Whether the course has the lab's folder. A handout may hold only some. */
bool lab_is_present(const Lab *lab);
/** Those labs in order, then NULL. If there are none it says so, and exits. */
const Lab *const *present_labs(void);

/** The lab that a number, a name, a folder or the path of its file names, or NULL. */
const Lab *find_lab(const char *word);
/** Says which labs there are, and exits. `expected` is what `word` might have been. */
_Noreturn void refuse_lab(const char *word, const char *expected);
/** Exits with an explanation unless the lab has such a stage, or `stage` is 0. */
void require_stage(const Lab *lab, unsigned stage);
/** The lab that `word` names. With no word, it is the lab whose folder we are in, or else NULL.
 * Exits with an explanation if the word names none, or there is no course. */
const Lab *named_lab(const char *word);
/** As named_lab(), but in place of NULL the first lab that does not pass, or else the last. */
const Lab *choose_lab(const char *word);

/** Judges one version of `file`, or with NULL of the student's own file. A version of their own
 * file that passes a stage is kept (cli/saved.h), unless the options make that prove less. */
Result judge_lab_file(const Lab *lab, const char *file, const Options *options);
Result judge_own_file(const Lab *lab, const Options *options);
/** How many stages the student's file passes now. It is judged only if that is not known. */
unsigned stages_passed(const Lab *lab);
bool lab_is_finished(const Lab *lab);
/** The first lab that does not pass, or NULL. */
const Lab *current_lab(void);
/** Whether a lab's result is of the student's own file, and holds for it as a plain check's would.
 */
bool result_counts(const Result *result);

/** Prints a result for the terminal. `file` is the value of `--file`, and `picture` is where the
 * HTML report is. Either may be NULL. */
void print_result(const Result *result, const char *file, bool all_findings, const char *picture);
/** Names the lab that follows, if the student's own file has just passed its last stage. */
void print_next_lab(const Result *result);
/** Judges the student's own file, writes its HTML report and prints the result. */
Result report_own_file(const Lab *lab);
/** Adds an indented line that names a file. Takes `path`. */
void add_path(Page *page, const char *label, char *path);
/** Adds an indented line with a command to copy, such as "restore 01", which is never wrapped. */
void add_command(Page *page, const char *label, const char *format, ...) PRINTF_LIKE(3);

#endif
