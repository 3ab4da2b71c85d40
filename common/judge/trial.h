/** @file
 * A trial is one run of one build under one schedule, on the simulator. It is of a lab's case or of
 * a whole program. judge/driver.h makes trials and runs them.
 */
#ifndef SYNCLAB_JUDGE_TRIAL_H
#define SYNCLAB_JUDGE_TRIAL_H

#include "judge/result.h"
#include "judge/surroundings.h"

/** What a trial runs. A lab's case has `input` and `plan`, and a whole program has `surroundings`.
 */
typedef struct {
    const Options *options;
    const Case *input;
    const Plan *plan;
    unsigned stage;        ///< that lists the case, from 0
    Simulation simulation; ///< its size of device and its step limit count here
    Surroundings *surroundings;
    const struct CommandCase *command; ///< of a case that is one. Its plan is then empty.
} Workload;

/** driver_add() sets the first group of fields. The rest are zero until the trial has run. */
typedef struct Trial {
    Workload workload;
    SessionConfig config;
    bool optimised;
    bool is_repeat;              ///< of trial_again(): what it finds is no news
    const SimListener *listener; ///< one more for the device, or NULL
    void *listener_state;
    /** If set, it is called once each call of a plan has been judged. `objects` go by
     * Buffer::index. */
    void (*after_call)(const struct Trial *trial, Session *session, SimObject *const *objects,
                       size_t call);

    bool finished;        ///< every call returned, or the program exited by itself
    char *fault;          ///< how the first wrong result was wrong, or NULL
    uint64_t fault_key;   ///< the same in two trials that are wrong in the same way
    WrongValue wrong;     ///< the first, if it was written
    bool only_later;      ///< the first call was right, and a later one was not
    bool timed_out;       ///< in its host code, or in a loop that may only be long
    bool exhaustive;      ///< every other schedule would do the same, and find nothing too
    bool launched;        ///< some kernel began
    bool blocks_polled;   ///< as in sim_blocks_have_polled()
    SimCoverage coverage; ///< of a full-size case
    bool compared;        ///< some result of a full-size case was compared
    Behaviour behaviour;
    Findings findings;
    /** For each call that returned. A whole program counts as one call, with only `costs` and
     * `table`. */
    LIST(Spending) spent;
    Text bits;             ///< the results that were compared with a tolerance
    Text printed, written; ///< a command's standard output, and its file if it wrote one
    Text other_file;       ///< the name of a file that it wrote, if the case names none
    char *output;          ///< unless it was passed through
    OutputParts output_parts;
    unsigned partial_mask_line; ///< of the last `__activemask()` that left lanes out, or 0
    char *partial_mask_file;
} Trial;

typedef LIST(Trial) Trials;

void trial_run(Trial *trial);
/** Whether there are trials, and all are Trial::exhaustive. */
bool trials_are_exhaustive(const Trials *trials);
/** A trial that has yet to run, and will do what `trial` did. Its output is not passed through. */
Trial trial_again(const Trial *trial);
bool trial_is_right(const Trial *trial);
/** For the budgets of one call, which add to `refusals`. */
Budget trial_budget(const Trial *trial, size_t call, Findings *refusals);
Origin trial_origin(const Trial *trial);
/** Adds the finding for Trial::fault, and takes `title` and `explanation`. */
Finding *trial_add_wrong_result(const Trial *trial, Findings *findings, char *title,
                                char *explanation);
void trial_free(Trial *trial);

/** Sets a finding's origin, and the words for it. */
void finding_set_origin(Finding *finding, Origin origin);
/** "n = 100, optimised build", to free. NULL for a whole program. */
char *origin_label(Origin origin);

#endif
