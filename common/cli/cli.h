/** @file
 * The commands of `synclab`, one in each file, and what they share.
 */
#ifndef SYNCLAB_CLI_CLI_H
#define SYNCLAB_CLI_CLI_H

#include <stdbool.h>
#include <stdint.h>

#include "util/text.h"

/** Exit statuses. The first three are also those of the verdicts. */
enum { EXIT_PASS, EXIT_FAIL, EXIT_CANNOT_JUDGE };

/** One option of a command. Exactly one of `on`, `text`, `small` and `large` is set. */
typedef struct {
    const char *name;  ///< "--stage"
    const char *value; ///< "K", for the help; NULL with `on`
    const char *help;
    bool *on;
    const char **text;
    unsigned *small;
    uint64_t *large; ///< takes a suffix K, M or G
    uint64_t least, most;
} Flag;

typedef enum { FOR_STUDENTS, FOR_INSTRUCTORS, FOR_DEVELOPERS } Audience;

typedef struct Command {
    const char *name;
    const char *usage; ///< what follows the name
    const char *summary;
    int (*run)(const struct Command *command, char **argv); ///< `argv` starts after the name
    Audience audience; ///< under which heading the help lists it
} Command;

/** Every `const Command command_NAME` of this folder, by name, then NULL. CMake writes it. */
extern const Command *const commands[];

/** What `synclab` alone does. */
int show_course(void);

typedef struct {
    const char *operand; ///< or NULL
    char **rest;         ///< what follows `--`, or NULL if there is none
} Operands;

/** Reads the options in `flags`, which ends at a NULL name, and at most one operand. It exits after
 * `--help`, and after explaining a mistake. */
Operands parse_flags(const Command *command, const Flag *flags, char **argv);
/** The same, for a command that takes no `--`. Returns the operand, or NULL. */
const char *parse_lab_flags(const Command *command, const Flag *flags, char **argv);
/** Tells the user what went wrong, and exits with EXIT_CANNOT_JUDGE. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1);
/** Tells the user of something that does not stop the command. */
void warn_user(const char *format, ...) PRINTF_LIKE(1);
/** Asks on standard error, and reads a line of standard input. Only "y" and "yes" are a yes. */
bool ask(const char *question);
/** Of `best` (which may be NULL) and `candidate`, the likelier meaning of `typed`, or NULL. */
const char *nearer_word(const char *typed, const char *best, const char *candidate);
/** How the user runs us, for advice: "./synclab". It is quoted for the shell. */
const char *front_door(void);
/** Becomes another program, found on PATH. `advice` says how to get it if it is missing. */
_Noreturn void become(char *const *argv, const char *advice);

#endif
