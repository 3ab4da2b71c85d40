#include "judge/full_size.h"

#include <stdlib.h>

#include "lab/budget.h"

bool full_size_is_optimised(const Stage *stage, const Case *input)
{
    return stage->optimised && input->simulation.single_run;
}

/* Counting costs by line makes a run several times slower, and only a stage's limits can ask. */
static bool has_full_size_limit(const Lab *lab)
{
    for (const Stage *stage = lab->stages; stage < lab->stages + LAB_MAX_STAGES; stage++)
        for (size_t i = 0; i < stage->limits.count; i++)
            if (stage->limits.items[i].full_size)
                return true;
    return false;
}

void full_size_add(FullSizeRuns *runs, const Result *result, unsigned k, const Case *input,
                   char *const *argv)
{
    Plan *plan = xmalloc(sizeof *plan);
    *plan = lab_full_size_plan(result->lab, input, result->options.seed);
    LIST_PUSH(runs->plans, plan);
    Workload workload = {.options = &result->options,
                         .input = input,
                         .plan = plan,
                         .stage = k,
                         .simulation = input->simulation};
    SimSchedule schedule = {input->simulation.overtaking ? SIM_OVERTAKING : SIM_ASCENDING};
    Trial *trial = driver_add(&runs->trials, &workload, argv,
                              full_size_is_optimised(&result->lab->stages[k], input), schedule);
    trial->config.sim.full_size = true;
    trial->config.sim.profiles &= has_full_size_limit(result->lab);
    trial->config.sim.step_limit = 0; // it has a limit of its own, which is no failure
}

/* Whether bytes were written, and in what order, is not followed through what is skipped. Blocks
 * that were dropped make others wait for ever, and leave the host wrong values to act on. */
static bool counts(const Trial *trial, const Finding *finding)
{
    if (finding->kind == FINDING_RACE || finding->kind == FINDING_UNINITIALIZED)
        return false;
    return trial->coverage == SIM_RAN_ALL || finding->kind == FINDING_WRONG_RESULT ||
           (finding->kind == FINDING_OUT_OF_BOUNDS && finding->launch);
}

static void add_findings(const Trial *trial, Findings *findings)
{
    for (size_t i = 0; i < trial->findings.count; i++) {
        trial->findings.items[i]->severity = SEVERITY_ERROR;
        if (counts(trial, trial->findings.items[i]))
            findings_merge_copy(findings, trial->findings.items[i]);
    }
}

static void add_refusals(const Trial *trial, const Lab *lab, const Stage *stage, Findings *findings)
{
    for (size_t call = 0; call < trial->spent.count && trial->coverage == SIM_RAN_ALL; call++) {
        Budget budget = trial_budget(trial, call, findings);
        budget_apply(&budget, lab, stage);
    }
    for (size_t i = 0; i < findings->count; i++)
        finding_set_origin(findings->items[i], (Origin){trial->workload.input});
}

void full_size_judge(FullSizeRuns *runs, size_t first, Result *result, unsigned k)
{
    const Stage *stage = &result->lab->stages[k];
    Findings *findings = &result->stages[k].findings, found = {0};
    driver_run(&runs->trials, first);
    for (size_t i = first; i < runs->trials.count; i++) {
        const Trial *trial = &runs->trials.items[i];
        Findings own = {0};
        add_findings(trial, &own);
        LIST_PUSH(result->full_size_cases, (FullSizeResult){case_label(trial->workload.input),
                                                            k + 1, trial->compared, !own.count});
        if (!found.count)
            findings_merge(&found, &own);
        findings_free(&own);
    }
    for (size_t i = 0; i < runs->trials.count && !found.count; i++)
        add_refusals(&runs->trials.items[i], result->lab, stage, &found);
    findings_merge(findings, &found);
}

void full_size_free(FullSizeRuns *runs)
{
    trials_free(&runs->trials);
    for (size_t i = 0; i < runs->plans.count; i++) {
        plan_free(runs->plans.items[i]);
        free(runs->plans.items[i]);
    }
    free(runs->plans.items);
}
