#include "harness/budget.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static Finding *refuse(Budget *budget, const char *request, char *explanation)
{
    char *title = xformat("right answer, but this stage asks for %s", request);
    Finding *finding = findings_add(budget->refusals, FINDING_BUDGET, title);
    finding->explanation = explanation;
    return finding;
}

void budget_limit(Budget *budget, uint64_t spent, uint64_t limit, const char *unit,
                  const char *request)
{
    if (spent <= limit)
        return;
    Finding *finding = refuse(budget, request,
                              xformat("%c%s: %" PRIu64 ", where the budget is %" PRIu64 ".",
                                      toupper((unsigned char)unit[0]), unit + 1, spent, limit));
    finding->focus = (Focus){.spent = spent, .limit = limit};
}

void budget_require(Budget *budget, bool met, const char *request, const char *explanation)
{
    if (!met)
        refuse(budget, request, xstrdup(explanation));
}

static BufferUse use_of(const Budget *budget, const char *name)
{
    for (size_t i = 0; i < budget->call->arguments.count; i++) {
        const Buffer *buffer = budget->call->arguments.items[i].buffer;
        if (buffer && strcmp(buffer->name, name) == 0)
            return budget->buffers[buffer->index];
    }
    return (BufferUse){0};
}

void budget_intact(Budget *budget, const char *buffer)
{
    if (use_of(budget, buffer).changed)
        refuse(budget, "the input left intact",
               xformat("After the call, %s no longer holds what the caller put there.", buffer));
}

Traffic budget_traffic(const Budget *budget, const char *buffer)
{
    return use_of(budget, buffer).traffic;
}

static uint64_t largest_input(const Call *call)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Buffer *buffer = call->arguments.items[i].buffer;
        if (buffer && buffer->input && buffer->count > largest)
            largest = buffer->count;
    }
    return largest;
}

void budget_general(Budget *budget, const Plan *plan)
{
    const char *on_device = "the work to be done on the device";
    budget_limit(budget, budget->runtime.to_host, plan->host_bytes, "bytes copied to the host",
                 on_device);
    budget_limit(budget, budget->runtime.host_visible, plan->host_bytes,
                 "bytes of managed or pinned memory, which the host can read", on_device);

    uint64_t accesses = plan->thread_accesses;
    if (!accesses)
        accesses = 128 + largest_input(budget->call) / 8;
    budget_limit(budget, budget->costs.thread_accesses, accesses,
                 "memory accesses by the busiest thread", "the work shared among the threads");

    if (budget->costs.library_header)
        refuse(budget, "kernels of your own",
               xformat("A kernel runs code from %s. CUB and Thrust are the right tools outside "
                       "this course. Here, cooperative groups and libcu++ are allowed.",
                       budget->costs.library_header));
}
