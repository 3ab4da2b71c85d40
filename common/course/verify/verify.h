/** @file
 * Whether a lab is sound. `synclab lab verify` and the project's own suite both run these steps.
 *
 * A step judges one file: the starter, a solution, an attempt, or a mutant of the last solution.
 * The steps do not depend on each other, but all of them depend on verify_parts().
 */
#ifndef SYNCLAB_COURSE_VERIFY_VERIFY_H
#define SYNCLAB_COURSE_VERIFY_VERIFY_H

#include "judge/result.h"

typedef enum { STEP_STARTER, STEP_SOLUTION, STEP_ATTEMPT, STEP_MUTANT } VerifyKind;

/** It owns its strings. */
typedef struct {
    VerifyKind kind;
    char *name;      ///< the file name under which it is judged
    char *text;      ///< NULL if `path` cannot be read
    char *path;      ///< of the file that it comes from, or NULL
    unsigned number; ///< a solution's stage, or the line that a mutant lacks
} VerifyStep;

typedef LIST(VerifyStep) VerifySteps;

enum { VERIFY_SEEDS = 4 };

typedef struct {
    const Lab *lab;
    /** Files are judged as copies in `COPIES/solutions/LAB/`, and the starter in `COPIES/labs/LAB/`
     * under the student's name for it. Those paths are the same on every run, so their programs
     * stay in the cache. */
    const char *copies;
    unsigned seeds; ///< under which each solution is judged
} Verifier;

typedef struct {
    Verdict verdict;   ///< pass: as it should be; fail: the lab is not sound
    Text message;      ///< sentences for the lab's author
    Findings evidence; ///< what the checker found, if that explains a failure
    BudgetUses uses;   ///< for a solution: its closest approach to each budget
} VerifyOutcome;

/** Whether lab.c and hidden.c load, the required files are there, and recorded output is current.
 */
VerifyOutcome verify_parts(const Lab *lab);
/** The steps of one kind. */
VerifySteps verify_steps(const Lab *lab, VerifyKind kind);
VerifyOutcome verify_step(const Verifier *verifier, const VerifyStep *step);
/** The verdict on a lab, when a file was not judged as it should be and has these findings. */
Verdict verify_blame(const Findings *findings);
/** Whether the lab's solutions are in the course folder, and not only in SyncLab's own. */
bool lab_is_authored_here(const Lab *lab);

void verify_steps_free(VerifySteps *steps);
void verify_outcome_free(VerifyOutcome *outcome);

#endif
