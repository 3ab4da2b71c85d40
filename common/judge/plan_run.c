#include "judge/plan_run.h"

#include <stdlib.h>
#include <string.h>

#include "checks/reach.h"
#include "judge/runs.h"
#include "judge/writers.h"
#include "lab/compare.h"
#include "util/map.h"

typedef struct {
    Trial *trial;
    Session *session;
    SimObject **objects; ///< by Buffer::index
    uint64_t *addresses;
} Running;

static const uint8_t *first_row_contents(const Buffer *buffer, uint64_t row)
{
    return (const uint8_t *)buffer->data + row * buffer_row_bytes(buffer);
}

static bool place_buffer(Running *running, const Buffer *buffer)
{
    SimObject *object =
        sim_allocate(session_device(running->session), buffer_allocation_size(buffer));
    if (!object || (buffer->place != ON_DEVICE && object->size &&
                    !session_lend(running->session, object, buffer->place == ON_HOST_PINNED)))
        return false;
    object->name = buffer->name;
    object->element_size = buffer->skew ? 0 : (uint32_t)element_size(buffer->type);
    for (unsigned axis = 0; buffer->rank > 1 && !buffer->skew && axis < buffer->rank; axis++)
        object->strides[axis] = buffer_stride(buffer, axis) * element_size(buffer->type);
    running->objects[buffer->index] = object;
    running->addresses[buffer->index] = object->address;
    runs_place(buffer, object);
    for (uint64_t row = 0; buffer->data && buffer->count && row < buffer->rows; row++)
        sim_write(object, buffer_row_offset(buffer, row), first_row_contents(buffer, row),
                  buffer_row_bytes(buffer));
    return true;
}

/* Not through sim_read(): junk in an input that served as scratch space is no result. */
static bool has_changed(const Buffer *buffer, const SimObject *object)
{
    for (uint64_t row = 0; buffer->data && buffer->count && row < buffer->rows; row++)
        if (memcmp(object->data + buffer_row_offset(buffer, row), first_row_contents(buffer, row),
                   buffer_row_bytes(buffer)) != 0)
            return true;
    return false;
}

static bool has_same_sizes(const Call *a, const Call *b)
{
    for (size_t i = 0; i < a->arguments.count; i++)
        if (a->arguments.items[i].bits != b->arguments.items[i].bits)
            return false;
    return true;
}

/* Scratch that is kept for the next call stops growing once it has served these sizes. */
static uint64_t leak_of(const Plan *plan, const Call *call, uint64_t before, uint64_t after)
{
    for (const Call *earlier = plan->calls.items; earlier < call; earlier++)
        if (after > before && has_same_sizes(earlier, call))
            return after - before;
    return 0;
}

static void record_spending(Running *running, const Call *call, const RuntimeCosts *before)
{
    const Plan *plan = running->trial->workload.plan;
    const Checker *checker = session_checker(running->session);
    Spending spent = {.costs = *checker_costs(checker),
                      .runtime = *session_costs(running->session),
                      .table = checker_take_cost_table(checker),
                      .call = call,
                      .buffers = xcalloc(plan->buffers.count + 1, sizeof(BufferUse))};
    spent.costs.library_header = xstrdup(spent.costs.library_header);
    for (ChainMeasure measure = 0; measure < CHAIN_MEASURES; measure++)
        spent.chains[measure] = stream_chain_longest(session_chain(running->session), measure);
    spent.leaked = leak_of(plan, call, before->held, spent.runtime.held);
    spent.runtime.to_device -= before->to_device;
    spent.runtime.to_host -= before->to_host;
    spent.runtime.copied -= before->copied;
    spent.runtime.filled -= before->filled;
    for (size_t i = 0; i < plan->buffers.count; i++)
        spent.buffers[i] = (BufferUse){checker_traffic(checker, running->objects[i]),
                                       has_changed(plan->buffers.items[i], running->objects[i])};
    LIST_PUSH(running->trial->spent, spent);
}

/* `offset` is that of the element. */
static char *never_written(const Expectation *expectation, uint64_t index, const SimObject *object,
                           uint64_t offset)
{
    size_t size = element_size(expectation->buffer->type);
    unsigned written = written_bytes(object, offset, size);
    char *name = element_name(expectation, index);
    char *fault = written ? xformat("%s is only partly written: %u of its %zu bytes %s", name,
                                    written, size, written == 1 ? "is" : "are")
                          : xformat("%s is never written", name);
    free(name);
    return fault;
}

static void note_wrong_value(Trial *trial, const SimObject *object, const Comparison *comparison)
{
    const Buffer *buffer = comparison->expectation->buffer;
    uint64_t offset = buffer_element_offset(buffer, comparison->first_wrong);
    trial->wrong = (WrongValue){true, object->id, (int64_t)offset, comparison->first_value};
    if (trial->config.trace)
        trial->config.trace->wrong = trial->wrong;
}

static char *find_fault(Running *running, const Expectation *expectation)
{
    const Buffer *buffer = expectation->buffer;
    const SimObject *object = running->objects[buffer->index];
    uint64_t size = buffer_row_bytes(buffer) - expectation->ignored * element_size(buffer->type);
    Comparison comparison = {.expectation = expectation};
    char *bytes = xmalloc(size + 1);
    char *fault = NULL;
    uint64_t unwritten = UINT64_MAX;
    for (uint64_t row = 0; size && row < buffer->rows && !fault; row++) {
        uint64_t offset = buffer_row_offset(buffer, row);
        uint64_t gap = sim_first_unwritten(object, offset, size);
        if (gap != UINT64_MAX) {
            uint64_t column = (gap - offset) / element_size(buffer->type);
            unwritten = comparison.seen + column;
            fault = never_written(expectation, unwritten, object,
                                  offset + column * element_size(buffer->type));
            continue;
        }
        sim_read(session_device(running->session), object, offset, bytes, size);
        compare_next(&comparison, bytes, size);
        if (expectation->near)
            text_append(&running->trial->bits, bytes, size);
    }
    free(bytes);
    uint64_t parts[] = {(uintptr_t)expectation, unwritten, comparison.wrong, comparison.first_wrong,
                        comparison.first_value};
    running->trial->fault_key = hash_bytes(0, parts, (fault ? 2 : COUNT_OF(parts)) * sizeof *parts);
    if (!fault && comparison.wrong)
        note_wrong_value(running->trial, object, &comparison);
    return fault ? fault : comparison_fault(&comparison);
}

/* If only the last blocks ran to their end, only the last one's furthest write can be compared. */
static char *find_full_size_fault(Running *running, const Expectation *expectation)
{
    SimDevice *device = session_device(running->session);
    const Buffer *buffer = expectation->buffer;
    const SimObject *object = running->objects[buffer->index];
    if (sim_coverage(device) == SIM_RAN_ALL) {
        running->trial->compared = true;
        return expectation->runs.count
                   ? runs_fault(device, object, expectation, 0, expected_count(expectation))
                   : find_fault(running, expectation);
    }
    uint64_t reached =
        reach_of_last_block(checker_reach(session_checker(running->session)), object);
    if (sim_coverage(device) == SIM_RAN_PART || !expectation->runs.count ||
        reached <= buffer_row_offset(buffer, 0))
        return NULL;
    uint64_t end = buffer->count - (object->size - reached) / element_size(buffer->type);
    if (end > expected_count(expectation))
        return NULL;
    running->trial->compared = true;
    return runs_fault(device, object, expectation, end - 1, end);
}

static bool make_call(Running *running, size_t index)
{
    Trial *trial = running->trial;
    const Call *call = &trial->workload.plan->calls.items[index];
    uint64_t arguments[SESSION_MAX_ARGUMENTS];
    unsigned count = call_arguments(call, running->addresses, arguments);
    RuntimeCosts before = *session_costs(running->session);
    checker_reset_costs(session_checker(running->session));
    if (!session_call(running->session, arguments, count))
        return false;
    record_spending(running, call, &before);
    for (size_t i = 0; i < call->expectations.count && !trial->fault; i++)
        trial->fault = in_call((trial->config.sim.full_size ? find_full_size_fault : find_fault)(
                                   running, &call->expectations.items[i]),
                               index);
    if (trial->after_call)
        trial->after_call(trial, running->session, running->objects, index);
    return true;
}

/* A stale count or flag shows as a wait that never ends, or as an index past the end. */
static void blame_earlier_call(Finding *finding)
{
    if (finding->kind == FINDING_DEADLOCK || finding->kind == FINDING_OUT_OF_BOUNDS)
        finding_explain_more(finding, LEFT_BEHIND);
}

static void carry_out(Running *running)
{
    Trial *trial = running->trial;
    const Plan *plan = trial->workload.plan;
    if (plan->mistakes.count) {
        findings_merge_copies(&trial->findings, &plan->mistakes);
        return;
    }
    for (size_t i = 0; i < plan->buffers.count; i++) {
        if (!place_buffer(running, plan->buffers.items[i])) {
            findings_add(&trial->findings, FINDING_UNSUPPORTED,
                         xstrdup("this machine has no room for the stage's buffers"));
            return;
        }
    }
    trial->finished = true;
    const Findings *findings = session_findings(running->session);
    for (size_t i = 0; i < plan->calls.count && trial_is_right(trial); i++) {
        size_t known = findings->count;
        trial->finished = make_call(running, i);
        trial->only_later = i && !trial_is_right(trial);
        for (; trial->only_later && known < findings->count; known++)
            blame_earlier_call(findings->items[known]);
    }
}

/* Looks for an array whose end kernels never got to: first the inputs, then the results. */
static bool explain_gap(const Running *running, const KernelReach *reach, Finding *finding)
{
    const Plan *plan = running->trial->workload.plan;
    for (size_t i = 0; i < plan->buffers.count; i++)
        if (plan->buffers.items[i]->input &&
            reach_explain_gap(reach, running->objects[i], false, finding))
            return true;
    for (const Call *call = plan->calls.items; call < plan->calls.items + plan->calls.count; call++)
        for (size_t i = 0; i < call->expectations.count; i++)
            if (call->expectations.items[i].runs.count && !call->expectations.items[i].ignored &&
                reach_explain_gap(reach,
                                  running->objects[call->expectations.items[i].buffer->index], true,
                                  finding))
                return true;
    return false;
}

/* What is known about the fault ends with the session, so its finding is made here. */
static void explain_full_size(const Running *running)
{
    Trial *trial = running->trial;
    const KernelReach *reach = checker_reach(session_checker(running->session));
    Finding *finding = findings_find(session_findings(running->session), FINDING_OUT_OF_BOUNDS);
    trial->coverage = sim_coverage(session_device(running->session));
    if (finding)
        reach_explain_overflow(reach, finding);
    if (finding || !trial->fault)
        return;
    bool overtaken = trial->coverage == SIM_RAN_LAST;
    finding = trial_add_wrong_result(
        trial, &trial->findings, xstrdup("wrong result at full size"),
        xformat("%s, %s.",
                overtaken ? "When the last block but one overtakes all earlier blocks"
                          : "At this size",
                trial->fault));
    bool overflowed = reach_explain_overflow(reach, finding);
    if (overtaken)
        reach_explain_polls(reach, finding);
    else if (!explain_gap(running, reach, finding) && !overflowed &&
             !reach_explain_scratch(reach, finding))
        finding_explain_more(finding,
                             "The smaller cases are right. Look for a variable that is too narrow "
                             "for this size, or a float or double that holds an integer.");
}

void plan_run(Trial *trial, Session *session)
{
    size_t buffers = trial->workload.plan->buffers.count;
    Running running = {.trial = trial,
                       .session = session,
                       .objects = xcalloc(buffers, sizeof *running.objects),
                       .addresses = xcalloc(buffers, sizeof *running.addresses)};
    carry_out(&running);
    if (trial->config.sim.full_size)
        explain_full_size(&running);
    free(running.objects);
    free(running.addresses);
}

static char *describe_difference(const Expectation *expectation, uint64_t index,
                                 const Trial *const *trials, size_t position)
{
    Text text = {0};
    char *name = element_name(expectation, index);
    text_printf(&text, "%s comes out as", name);
    free(name);
    for (int i = 0; i < 2; i++) {
        ElementType type = expectation->buffer->type;
        char *value = real_text(type, real_element(type, trials[i]->bits.chars + position));
        text_printf(&text, "%s %s under the %s schedule", i ? ", and as" : "", value,
                    sim_order_name(trials[i]->config.sim.schedule.order));
        free(value);
    }
    return text_take(&text);
}

char *trial_difference(const Trial *a, const Trial *b)
{
    size_t position = 0;
    for (size_t i = 0; i < a->workload.plan->calls.count; i++) {
        const Call *call = &a->workload.plan->calls.items[i];
        for (size_t j = 0; j < call->expectations.count; j++) {
            const Expectation *expectation = &call->expectations.items[j];
            for (uint64_t k = 0; expectation->near && k < expectation->buffer->count; k++) {
                size_t size = element_size(expectation->buffer->type);
                if (memcmp(a->bits.chars + position, b->bits.chars + position, size) != 0)
                    return describe_difference(expectation, k, (const Trial *[]){a, b}, position);
                position += size;
            }
        }
    }
    return NULL;
}
