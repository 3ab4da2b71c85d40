/* Judges the file of one step, and says whether it fared as it should. */
#include "course/verify/verify.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "course/hints.h"
#include "course/starter.h"
#include "course/verify/attempt.h"
#include "judge/command/record.h"
#include "judge/judge.h"
#include "lab/definition.h"
#include "lab/mistake.h"
#include "lab/own_case.h"
#include "lab/solutions.h"
#include "toolchain/compile.h"
#include "util/file.h"

#define SEED_STRIDE UINT64_C(1000003)

typedef struct {
    const Verifier *verifier;
    const Lab *lab;
    const VerifyStep *step;
    char *copy;    ///< the file that is judged
    char *subject; ///< its name in a sentence
    bool verbatim; ///< the copy has the text of VerifyStep::path
    VerifyOutcome outcome;
} StepRun;

Verdict verify_blame(const Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (is_mistake(findings->items[i]))
            return VERDICT_FAIL;
    return findings_verdict(findings) == VERDICT_INCONCLUSIVE ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
}

static void point_at_original(const StepRun *run, Finding *finding)
{
    for (size_t i = 0; i < finding->sites.count; i++) {
        char **file = &finding->sites.items[i].file;
        if (strcmp(path_base(*file), path_base(run->copy)) == 0) {
            free(*file);
            *file = xstrdup(run->step->path);
        }
    }
}

/* Ends the step with a message, which it takes. `evidence` may be NULL. Returns false. */
static bool object(StepRun *run, const Findings *evidence, char *message)
{
    VerifyOutcome *outcome = &run->outcome;
    if (evidence)
        findings_merge_copies(&outcome->evidence, evidence);
    for (size_t i = 0; run->verbatim && i < outcome->evidence.count; i++)
        point_at_original(run, outcome->evidence.items[i]);
    outcome->verdict = verify_blame(&outcome->evidence);
    text_printf(&outcome->message, "%s", message);
    free(message);
    return false;
}

static bool write_copy(StepRun *run, const char *code)
{
    bool is_starter = strcmp(run->step->name, "starter.cu") == 0;
    char *own = lab_file_path(run->lab);
    char *folder = xformat("%s/%s/%s", run->verifier->copies, is_starter ? "labs" : "solutions",
                           run->lab->name);
    run->copy = xformat("%s/%s", folder, is_starter ? path_base(own) : run->step->name);
    free(own);
    run->verbatim =
        run->step->path && run->step->kind != STEP_MUTANT && strcmp(code, run->step->text) == 0;
    bool written = folder_make(folder) && file_replace(run->copy, code, strlen(code));
    if (!written) {
        object(run, NULL, xformat("Cannot write %s: %s.", run->copy, strerror(errno)));
        run->outcome.verdict = VERDICT_INCONCLUSIVE;
    }
    free(folder);
    return written;
}

/* Whether stages 1 to `passes` pass, and the others fail. `when` ends a sentence about them, and
 * `advice` is for a stage that passes too many. */
static bool passes_exactly(StepRun *run, const Result *result, unsigned passes, const char *when,
                           const char *advice)
{
    for (unsigned k = 1; k <= result->stage_count; k++) {
        const StageResult *stage = &result->stages[k - 1];
        if (stage->verdict == (k <= passes ? VERDICT_PASS : VERDICT_FAIL))
            continue;
        char *message;
        if (stage->verdict == VERDICT_PASS)
            message =
                xformat("%s passes stage %u%s, and should not. %s", run->subject, k, when, advice);
        else if (stage->verdict == VERDICT_FAIL)
            message = xformat("%s fails stage %u%s, and should pass it.", run->subject, k, when);
        else
            message = xformat("%s could not be judged in stage %u%s.", run->subject, k, when);
        return object(run, &stage->findings, message);
    }
    return true;
}

static void say_stages(StepRun *run, unsigned passes)
{
    Text *message = &run->outcome.message;
    text_printf(message, "%s passes ", run->subject);
    if (passes == lab_stage_count(run->lab) || !passes)
        text_printf(message, passes ? "every stage" : "no stage");
    else
        text_printf(message, "stage %u, and fails stage %u", passes, passes + 1);
}

/* The listed cases were held to the contract as the lab was loaded. */
static bool keeps_to_contract(StepRun *run, const Lab *graded)
{
    for (unsigned k = 0; k < lab_stage_count(graded); k++) {
        for (size_t i = 0; i < graded->stages[k].cases.count; i++) {
            char *breach = case_breach(graded->stages, k, &graded->stages[k].cases.items[i]);
            if (breach)
                return object(run, NULL, breach);
        }
    }
    return true;
}

static bool graded_exactly(StepRun *run, unsigned passes, uint64_t seed, const char *advice)
{
    const Lab *graded = lab_for_grading(run->lab, seed);
    bool ok =
        graded->error ? object(run, NULL, xstrdup(graded->error)) : keeps_to_contract(run, graded);
    if (ok) {
        Options options = {.seed = seed, .budget_uses = &run->outcome.uses};
        Result result = judge_lab(graded, run->copy, &options);
        ok = passes_exactly(run, &result, passes, " with the hidden cases", advice);
        result_free(&result);
    }
    return ok;
}

/* A student whose file is just this one must get the lesson's hints for the next stage. */
static bool hints_lead_on(StepRun *run, const Result *result)
{
    unsigned next = result_stages_passed(result) + 1;
    if (next > lab_stage_count(run->lab) ||
        !hints_leave_out(run->lab, next, result->findings.items[0]))
        return true;
    return object(
        run, &result->findings,
        xformat(
            "%s gets a finding of the kind %s in stage %u, which that stage's hints do not list. "
            "Add it to their `hints for` comment in the lesson.",
            run->subject, finding_kind_name(result->findings.items[0]->kind), next));
}

/* ---- The starter ---- */

static void record_starter(StepRun *run)
{
    Text bytes = {0}, recorded = {0};
    bool known = file_read(run->step->path, SIZE_MAX, &bytes) && lab_has_starter_record(run->lab) &&
                 lab_starter(run->lab, &recorded) && same_bytes(&bytes, &recorded);
    if (!known && lab_record_starter(run->lab, &bytes)) {
        text_printf(&run->outcome.message, " Students will get this version.");
    } else if (!known) {
        text_printf(&run->outcome.message, " It could not be recorded: %s.", strerror(errno));
        run->outcome.verdict = VERDICT_INCONCLUSIVE;
    }
    free(bytes.chars);
    free(recorded.chars);
}

static void verify_starter(StepRun *run)
{
    Result result = judge_lab(run->lab, run->copy, &(Options){0});
    char *advice = xformat("If that file holds an answer, `synclab reset %s` brings the starter "
                           "back. Otherwise stage 1 needs a case that the starter fails.",
                           run->lab->name);
    if (passes_exactly(run, &result, 0, "", advice) && hints_lead_on(run, &result)) {
        text_printf(&run->outcome.message, "The starter fails stage 1: %s.",
                    result.stages[0].findings.items[0]->title);
        if (run->step->path)
            record_starter(run);
    }
    free(advice);
    result_free(&result);
}

/* ---- Solutions ---- */

static bool solution_holds_with(StepRun *run, uint64_t seed)
{
    static const char advice[] = "Give that stage a case or a budget that this file fails, or "
                                 "give the file a higher number.";
    char *when = seed ? xformat(" with --seed %" PRIu64, seed) : xstrdup("");
    Options options = {.seed = seed, .budget_uses = &run->outcome.uses};
    Result result = judge_lab(run->lab, run->copy, &options);
    bool ok = passes_exactly(run, &result, run->step->number, when, advice) &&
              hints_lead_on(run, &result);
    result_free(&result);
    free(when);
    return ok && (!lab_has_hidden_cases(run->lab) ||
                  graded_exactly(run, run->step->number, seed, advice));
}

static bool solution_takes_own_case(StepRun *run)
{
    const Lab *sample = lab_with_sample(run->lab, run->step->number - 1);
    if (!sample)
        return true;
    Result result =
        judge_lab(sample, run->copy, &(Options){.stage = run->step->number, .only_case = "*"});
    char *options = case_options(sample->own_case);
    bool ok = result.verdict == VERDICT_PASS ||
              object(run, &result.findings,
                     xformat("%s does not pass with %s. Narrow .sizes, or have the plan work out "
                             "what it expects from its inputs' data.",
                             run->subject, options));
    free(options);
    result_free(&result);
    return ok;
}

/* A stage's budget is shown once, for the first solution that meets it. */
static void keep_own_uses(StepRun *run)
{
    unsigned last = run->step->number, first = lab_previous_solution(run->lab, last) + 1;
    budget_uses_keep(&run->outcome.uses, first, last, last == lab_stage_count(run->lab));
}

static void verify_solution(StepRun *run)
{
    for (unsigned i = 0; i == 0 || i < run->verifier->seeds; i++)
        if (!solution_holds_with(run, i * SEED_STRIDE))
            return;
    if (!solution_takes_own_case(run))
        return;
    keep_own_uses(run);
    say_stages(run, run->step->number);
    text_printf(&run->outcome.message, "%s.",
                lab_has_hidden_cases(run->lab) ? ", with the hidden cases too" : "");
}

/* ---- Attempts ---- */

/* `schedule` is NULL for all of them, of which there must be more than one. */
static bool is_right_under(const CaseResult *record, const char *schedule)
{
    size_t right = 0;
    for (size_t i = 0; i < record->runs.count; i++) {
        const RunResult *each = &record->runs.items[i];
        right += each->right &&
                 (!schedule || strcmp(sim_order_name(each->schedule.order), schedule) == 0);
    }
    return schedule ? right > 0 : right == record->runs.count && right > 1;
}

static bool names_a_case(const Lab *lab, const char *label)
{
    for (unsigned k = 0; k < lab_stage_count(lab); k++)
        if (cases_match(lab->stages[k].cases, label) ||
            cases_match(lab->stages[k].full_size_cases, label))
            return true;
    return false;
}

static bool case_claim_holds(StepRun *run, const AttemptClaim *claim, const char *code)
{
    static const char under[] = "right under ";
    if (!names_a_case(run->lab, claim->label))
        return object(run, NULL,
                      xformat("%s: the lab has no case \"%s\".", run->subject, claim->label));
    Result result = judge_lab(run->lab, run->copy, &(Options){.only_case = claim->label});
    bool one_schedule = strncmp(claim->words, under, strlen(under)) == 0;
    bool holds = one_schedule || strcmp(claim->words, "right") == 0
                     ? result.cases.count &&
                           is_right_under(result.cases.items,
                                          one_schedule ? claim->words + strlen(under) : NULL)
                     : attempt_claim_holds(claim->words, &result.findings, code);
    if (!holds)
        object(run, &result.findings,
               xformat("%s does not get `%s` in the case \"%s\".", run->subject, claim->words,
                       claim->label));
    result_free(&result);
    return holds;
}

static bool claim_holds(StepRun *run, const Result *result, const AttemptClaim *claim,
                        const char *code)
{
    if (claim->label)
        return case_claim_holds(run, claim, code);
    const Findings *findings = &result->stages[claim->stage - 1].findings;
    return attempt_claim_holds(claim->words, findings, code) ||
           object(run, findings,
                  xformat("%s does not get `%s` in stage %u.", run->subject, claim->words,
                          claim->stage));
}

static void judge_attempt(StepRun *run, const Attempt *attempt)
{
    static const char advice[] =
        "Add a case or a budget that it fails, or correct its first lines.";
    Result result = judge_lab(run->lab, run->copy, &(Options){0});
    bool ok = passes_exactly(run, &result, attempt->passes, "", advice);
    for (size_t i = 0; ok && i < attempt->claims.count; i++)
        ok = claim_holds(run, &result, &attempt->claims.items[i], attempt->code);
    result_free(&result);
    // A right attempt must be right when it is graded too.
    bool graded = attempt->states_graded ||
                  (attempt->passes == lab_stage_count(run->lab) && lab_has_hidden_cases(run->lab));
    unsigned passes = attempt->states_graded ? attempt->graded : attempt->passes;
    for (unsigned i = 0; ok && graded && (i == 0 || i < run->verifier->seeds); i++)
        ok = graded_exactly(run, passes, i * SEED_STRIDE, advice);
    if (!ok)
        return;
    say_stages(run, attempt->passes);
    budget_uses_free(&run->outcome.uses);
    if (passes != attempt->passes)
        text_printf(&run->outcome.message, ", but hidden cases stop it at stage %u", passes + 1);
    text_printf(&run->outcome.message, ", as it says.");
}

static void verify_attempt(StepRun *run)
{
    Attempt attempt;
    char *error = attempt_read(run->lab, run->step->text, &attempt);
    if (error)
        object(run, NULL, xformat("%s: %s", run->subject, error));
    else if (write_copy(run, attempt.code))
        judge_attempt(run, &attempt);
    attempt_free(&attempt);
    free(error);
}

/* ---- Mutants ---- */

static const Finding *synchronisation_finding(const Findings *findings)
{
    static const FindingKind kinds[] = {FINDING_RACE,          FINDING_BARRIER_DIVERGENCE,
                                        FINDING_WARP_MASK,     FINDING_UNINITIALIZED,
                                        FINDING_OUT_OF_BOUNDS, FINDING_DEADLOCK};
    const Finding *found = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds) && !found; i++)
        found = findings_find(findings, kinds[i]);
    return found;
}

static void verify_mutant(StepRun *run)
{
    Result result = judge_lab(run->lab, run->copy, &(Options){0});
    const Finding *found = synchronisation_finding(&result.findings);
    char *place = xformat("line %u of %s", run->step->number, path_base(run->step->path));
    if (found && result.verdict == VERDICT_FAIL)
        text_printf(&run->outcome.message, "Without %s: %s.", place, found->title);
    else if (result.verdict == VERDICT_PASS)
        object(run, NULL,
               xformat("Without the barrier or fence on %s, every stage still passes. Add a case "
                       "that needs it, or take it out.",
                       place));
    else
        object(
            run, &result.findings,
            xformat("Without the barrier or fence on %s, no check finds a race or a hang.", place));
    if (findings_find(&result.findings, FINDING_COMPILE_ERROR))
        run->outcome.verdict = VERDICT_INCONCLUSIVE;
    free(place);
    result_free(&result);
}

VerifyOutcome verify_step(const Verifier *verifier, const VerifyStep *step)
{
    static void (*const verify[])(StepRun *) = {[STEP_STARTER] = verify_starter,
                                                [STEP_SOLUTION] = verify_solution,
                                                [STEP_ATTEMPT] = verify_attempt,
                                                [STEP_MUTANT] = verify_mutant};
    StepRun run = {verifier, lab_load(verifier->lab), step};
    run.subject = step->kind == STEP_STARTER
                      ? xstrdup("The starter")
                      : xformat("%s%s", step->kind == STEP_ATTEMPT ? "attempts/" : "", step->name);
    compile_ahead(step->kind == STEP_SOLUTION); // many of the others fail in the -G build
    if (!step->text)
        object(&run, NULL, xformat("%s cannot be read as source code.", run.subject));
    else if (step->kind == STEP_ATTEMPT || write_copy(&run, step->text))
        verify[step->kind](&run);
    free(run.copy);
    free(run.subject);
    return run.outcome;
}

void verify_outcome_free(VerifyOutcome *outcome)
{
    free(outcome->message.chars);
    findings_free(&outcome->evidence);
    budget_uses_free(&outcome->uses);
}
