#include "judge/case_run.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "judge/plan_run.h"
#include "lab/budget.h"
#include "lab/mistake.h"
#include "util/parallel.h"

#define FIRST_SET(run, field)                                                                      \
    ((run)->input->simulation.field ? (run)->input->simulation.field                               \
     : (run)->lab->stages[(run)->stage].simulation.field                                           \
         ? (run)->lab->stages[(run)->stage].simulation.field                                       \
         : (run)->lab->simulation.field)

/* The plan holds any mistake of the author's, and its trials then report that. */
static void prepare_case(CaseRun *run)
{
    if (run->has_plan)
        return;
    run->has_plan = true;
    run->plan = lab_plan(run->lab, run->input, run->options->seed);
    char *error = run->input->command
                      ? command_case_open(&run->command, run->lab, run->input, run->recording)
                      : NULL;
    if (error)
        add_mistake(&run->plan.mistakes, error);
    free(error);
}

/* A command has the step limit of any whole program. */
static void add_trial(CaseRun *run, Trials *trials, char *const *argv, bool optimised,
                      SimSchedule schedule)
{
    uint64_t step_limit = FIRST_SET(run, step_limit);
    if (!step_limit && !run->input->command)
        step_limit = LAB_STEP_LIMIT;
    Workload workload = {.options = run->options,
                         .input = run->input,
                         .plan = &run->plan,
                         .stage = run->stage,
                         .simulation = {.sm_count = FIRST_SET(run, sm_count),
                                        .blocks_per_sm = FIRST_SET(run, blocks_per_sm),
                                        .step_limit = step_limit}};
    if (run->input->command && !run->plan.mistakes.count)
        workload.command = &run->command;
    driver_add(trials, &workload, argv, optimised, schedule)->is_repeat = run->is_repeat;
}

/* Every finding of a stage is an error. */
static void run_trials(Trials *trials, size_t first)
{
    driver_run(trials, first);
    for (size_t i = first; i < trials->count; i++)
        for (size_t j = 0; j < trials->items[i].findings.count; j++)
            trials->items[i].findings.items[j]->severity = SEVERITY_ERROR;
}

/* Whether there is a race that has not yet done any harm to show. */
static bool has_harmless_race(const CaseRun *run)
{
    bool race = false;
    for (size_t i = 0; i < run->trials.count; i++) {
        if (!trial_is_right(&run->trials.items[i]))
            return false;
        race = race || findings_find(&run->trials.items[i].findings, FINDING_RACE);
    }
    return race;
}

static bool is_graded(const CaseRun *run, bool optimised)
{
    return optimised || !run->lab->stages[run->stage].optimised;
}

static bool wants_lockstep(const CaseRun *run, bool optimised)
{
    return (is_graded(run, optimised) && FIRST_SET(run, lockstep)) ||
           run->lab->stages[run->stage].tolerates[0] || run->options->schedules > SIM_LOCKSTEP;
}

static void add_schedules(CaseRun *run, Trials *trials, char *const *argv, bool optimised)
{
    bool graded = is_graded(run, optimised), single_run = FIRST_SET(run, single_run);
    if (single_run && !graded)
        return;
    prepare_case(run);

    unsigned random = FIRST_SET(run, random);
    for (unsigned i = 0; i <= SIM_LOCKSTEP || random || i < run->options->schedules; i++) {
        SimSchedule schedule = sim_schedule(i);
        bool wanted = i < run->options->schedules;
        if (schedule.order == SIM_LOCKSTEP) {
            wanted = wants_lockstep(run, optimised);
        } else if (schedule.order != SIM_RANDOM || random) {
            wanted = true;
            random -= schedule.order == SIM_RANDOM;
        }
        if (wanted && !(single_run && schedule.order == SIM_DESCENDING))
            add_trial(run, trials, argv, optimised, schedule);
    }
    if (graded && FIRST_SET(run, overtaking))
        add_trial(run, trials, argv, optimised, (SimSchedule){.order = SIM_OVERTAKING});
    if (graded && FIRST_SET(run, starving))
        add_trial(run, trials, argv, optimised, (SimSchedule){.order = SIM_STARVING});
}

/* Runs the trials of the first case, and of as many more as keep the cores busy. All trials share
 * the memory limit, so a lower one than the default is not put at risk. */
static void run_ahead(CaseRun *runs, size_t count, char *const *argv, bool optimised)
{
    enum { MOST_TRIALS = 8 };
    size_t wanted = core_count() < MOST_TRIALS ? core_count() : MOST_TRIALS;
    if (runs->options->memory_limit)
        wanted = 1;
    Trials trials = {0};
    for (CaseRun *run = runs; run < runs + count && trials.count < wanted; run++) {
        if (run->started[optimised])
            continue;
        run->started[optimised] = true;
        add_schedules(run, &trials, argv, optimised);
    }
    run_trials(&trials, 0);
    CaseRun *owner = runs;
    for (size_t i = 0; i < trials.count; i++) {
        while (trials.items[i].workload.plan != &owner->plan)
            owner++;
        LIST_PUSH(owner->ahead[optimised], trials.items[i]);
    }
    free(trials.items);
}

void case_run(CaseRun *run, size_t later_cases, char *const *argv, bool optimised)
{
    if (run->ran[optimised])
        return;
    run->ran[optimised] = true;
    if (!run->started[optimised])
        run_ahead(run, 1 + later_cases, argv, optimised);
    Trials *ahead = &run->ahead[optimised];
    for (size_t i = 0; i < ahead->count; i++)
        LIST_PUSH(run->trials, ahead->items[i]);
    ahead->count = 0;

    if (!wants_lockstep(run, optimised) && has_harmless_race(run)) {
        add_trial(run, &run->trials, argv, optimised, (SimSchedule){.order = SIM_LOCKSTEP});
        run_trials(&run->trials, run->trials.count - 1);
    }
}

CostTable case_measure(CaseRun *run, char *const *argv)
{
    prepare_case(run);
    add_trial(run, &run->trials, argv, true, (SimSchedule){.order = SIM_LOCKSTEP});
    run_trials(&run->trials, 0);
    Trial *trial = run->trials.items;
    CostTable table = {0};
    if (trial_is_right(trial) && trial->spent.count) {
        table = trial->spent.items[0].table;
        trial->spent.items[0].table = (CostTable){0};
    }
    table.input = xstrdup(run->label);
    return table;
}

char *circumstance(const SimConfig *config)
{
    switch (config->schedule.order) {
    case SIM_ASCENDING: return xstrdup("When low-numbered threads run first");
    case SIM_DESCENDING: return xstrdup("When high-numbered threads run first");
    case SIM_RANDOM: return xstrdup("When the threads take turns at random");
    case SIM_OVERTAKING: return xstrdup("When the last block overtakes all the others");
    case SIM_STARVING: return xstrdup("When other warps keep making one warp's atomicCAS fail");
    default: break;
    }
    unsigned blocks = config->sm_count * config->blocks_per_sm;
    if (blocks > 1)
        return xformat("With %u blocks running at a time", blocks);
    return xstrdup("When all warps advance together");
}

const Trial *case_wrong_trial(const CaseRun *run)
{
    const Trial *wrong = NULL;
    for (size_t i = 0; i < run->trials.count; i++) {
        const Trial *trial = &run->trials.items[i];
        if (trial->finished && trial->fault &&
            (!wrong || trial->config.sim.schedule.order == SIM_LOCKSTEP))
            wrong = trial;
    }
    return wrong;
}

static bool all_agree(const CaseRun *run, const Trial *wrong)
{
    for (size_t i = 0; i < run->trials.count; i++) {
        const Trial *trial = &run->trials.items[i];
        if (!trial->fault || trial->fault_key != wrong->fault_key)
            return false;
    }
    return true;
}

/* A name from the source keeps its case, even at the start of a sentence. */
char *as_sentence(const char *clause)
{
    char *text = xformat("%s.", clause);
    if (text[strspn(text, "abcdefghijklmnopqrstuvwxyz")] == ' ')
        text[0] = (char)toupper((unsigned char)text[0]);
    return text;
}

static void add_wrong_result(const CaseRun *run, const Trial *wrong, bool shared_blame,
                             Findings *faults)
{
    Findings one = {0};
    char *when = circumstance(&wrong->config.sim);
    Finding *finding = trial_add_wrong_result(
        wrong, &one, xstrdup("wrong result"),
        all_agree(run, wrong) ? as_sentence(wrong->fault) : xformat("%s, %s.", when, wrong->fault));
    free(when);
    if (wrong->only_later)
        finding_explain_more(finding, LEFT_BEHIND);
    if (shared_blame)
        finding_explain_more(
            finding, "The wrong result may also come from a fault that is left for a later stage.");
    findings_merge(faults, &one);
}

void case_faults(const CaseRun *run, const Stage *stage, Findings *faults, Findings *left)
{
    bool any_left = false;
    bool any_right = false;
    for (size_t i = 0; i < run->trials.count; i++) {
        const Trial *trial = &run->trials.items[i];
        any_right = any_right || trial_is_right(trial);
        for (size_t j = 0; j < trial->findings.count; j++)
            any_left = any_left || stage_tolerates(stage, trial->findings.items[j]);
    }
    const Trial *wrong = case_wrong_trial(run);
    for (size_t i = 0; i < run->trials.count; i++) {
        const Findings *findings = &run->trials.items[i].findings;
        for (size_t j = 0; j < findings->count; j++) {
            // With no result at all, what would be left is the only reason to give.
            bool waits = stage_tolerates(stage, findings->items[j]) && (any_right || wrong);
            findings_merge_copy(waits ? left : faults, findings->items[j]);
        }
    }
    // What is left may spoil some schedules, which is excused unless another race may have too.
    bool excusable = any_left && any_right;
    if (wrong && (!excusable || findings_find(faults, FINDING_RACE)))
        add_wrong_result(run, wrong, excusable, faults);
}

static bool needs_same_bits(const Lab *lab, const Stage *stage)
{
    for (const Stage *earlier = lab->stages; earlier <= stage; earlier++)
        if (earlier->same_bits)
            return true;
    return false;
}

static void refuse_different_bits(const CaseRun *run, const Trial *trial, Findings *refusals)
{
    const Trial *other = run->trials.items;
    while (!trial_is_right(other) || other->optimised != trial->optimised)
        other++;
    char *difference = trial_difference(other, trial);
    if (difference)
        budget_refuse(refusals, "the same bits under every schedule", as_sentence(difference));
    free(difference);
}

/* Only in ascending order is the work of a block that waits the same in both builds. */
static void refuse_different_work(const CaseRun *run, size_t call, const Budget *budget)
{
    const Trial *debug = run->trials.items;
    if (budget->order == SIM_ASCENDING && !debug->optimised && trial_is_right(debug))
        budget_same_work(budget, &debug->spent.items[call].costs);
}

void case_refusals(const CaseRun *run, const Stage *stage, Findings *refusals)
{
    Findings found = {0};
    for (size_t i = 0; i < run->trials.count; i++) {
        const Trial *trial = &run->trials.items[i];
        for (size_t call = 0; trial_is_right(trial) && call < trial->spent.count; call++) {
            Budget budget = trial_budget(trial, call, &found);
            budget.reported = refusals;
            if (run->input->command)
                command_require_device(&run->command, trial, &found);
            if (trial->optimised)
                refuse_different_work(run, call, &budget);
            budget_apply(&budget, run->lab, stage);
            if (call == 0 && needs_same_bits(run->lab, stage))
                refuse_different_bits(run, trial, &found);
        }
    }
    for (size_t i = 0; i < found.count; i++)
        finding_set_origin(found.items[i], (Origin){run->input});
    findings_merge(refusals, &found);
}

void case_free(CaseRun *run)
{
    trials_free(&run->trials);
    trials_free(&run->ahead[false]);
    trials_free(&run->ahead[true]);
    plan_free(&run->plan);
    command_case_free(&run->command);
    free(run->label);
}
