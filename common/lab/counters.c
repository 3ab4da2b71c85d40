#include "lab/counters.h"

#include <inttypes.h>
#include <string.h>

const Buffer *call_buffer(const Call *call, const char *name)
{
    for (size_t i = 0; call && i < call->arguments.count; i++) {
        const Buffer *buffer = call->arguments.items[i].buffer;
        if (buffer && strcmp(buffer->name, name) == 0)
            return buffer;
    }
    return NULL;
}

/* A parameter may be a null pointer in this call. */
static BufferUse use_of(const Budget *budget, const char *array)
{
    const Buffer *buffer = call_buffer(budget->spent->call, array);
    return buffer ? budget->spent->buffers[buffer->index] : (BufferUse){0};
}

static uint64_t bytes_read(const Budget *budget, const char *array)
{
    return array ? use_of(budget, array).traffic.read : budget->spent->costs.global.read;
}

static uint64_t bytes_written(const Budget *budget, const char *array)
{
    return array ? use_of(budget, array).traffic.written : budget->spent->costs.global.written;
}

/* Reads of other memory are set aside, since every thread of a block may add up all the partial
 * sums. If the kernels work on a copy of the array, there is no telling the two apart. */
static uint64_t block_bytes_read(const Budget *budget, const char *array)
{
    const Costs *costs = &budget->spent->costs;
    uint64_t own = bytes_read(budget, array), other = own ? costs->global.read - own : 0;
    return costs->block_read > other ? costs->block_read - other : 0;
}

static uint64_t atomics(const Budget *budget, const char *array)
{
    (void)array;
    return budget->spent->costs.global_atomics + budget->spent->costs.shared_atomics;
}

static uint64_t ordinary_launches(const Budget *budget, const char *array)
{
    (void)array;
    return budget->spent->costs.launches - budget->spent->costs.cooperative_launches;
}

static uint64_t further_blocks(const Budget *budget, const char *array)
{
    (void)array;
    return budget->spent->costs.blocks - budget->spent->costs.launches;
}

static uint64_t length(const Budget *budget, const char *array)
{
    const Buffer *buffer = call_buffer(budget->spent->call, array);
    return buffer ? buffer->count : 0;
}

static uint64_t call_number(const Budget *budget, const char *array)
{
    (void)array;
    return budget->spent->call ? (uint64_t)(budget->spent->call - budget->plan->calls.items) + 1
                               : 1;
}

static uint64_t is_lockstep(const Budget *budget, const char *array)
{
    (void)array;
    return budget->order == SIM_LOCKSTEP;
}

static uint64_t is_ascending(const Budget *budget, const char *array)
{
    (void)array;
    return budget->order == SIM_ASCENDING;
}

static uint64_t changed(const Budget *budget, const char *array)
{
    return use_of(budget, array).changed;
}

static char *explain_change(const Budget *budget, const char *array)
{
    (void)budget;
    return xformat("After the call, %s no longer holds what the caller put there. Write partial "
                   "results to memory of your own.",
                   array);
}

static uint64_t library_code(const Budget *budget, const char *array)
{
    (void)array;
    return budget->spent->costs.library_header != NULL;
}

static char *explain_library(const Budget *budget, const char *array)
{
    (void)array;
    return xformat("A kernel runs code from %s. CUB and Thrust are the right tools outside this "
                   "course. Here, cooperative groups and libcu++ are allowed.",
                   budget->spent->costs.library_header);
}

static char *explain_lock(const Budget *budget, const char *array)
{
    (void)budget, (void)array;
    return xstrdup("A thread waits in a loop until a word of memory is free, and later sets that "
                   "word for the next thread. That is a lock. While one thread holds it, all the "
                   "others that need it can do nothing.");
}

static char *explain_leak(const Budget *budget, const char *array)
{
    (void)array;
    return xformat("Each call allocates %" PRIu64
                   " bytes that it never frees, so enough calls would fill the device. Free the "
                   "memory with cudaFree(), or keep it and use it again.",
                   budget->spent->leaked);
}

#define FIELD(member) .field = (offsetof(Spending, member) + 1)
#define BY_LINE(name) .by_line = true, .cost = COST_##name

const LimitCounter limit_counters[] = {
    {"launches", "kernel launches", FIELD(costs.launches)},
    {"cooperative_launches", "cooperative launches", FIELD(costs.cooperative_launches)},
    {"ordinary_launches", "launches that are not cooperative", .read = ordinary_launches},
    {"further_blocks", "blocks other than block 0, in all launches", .read = further_blocks},
    {"blocks", "blocks launched", FIELD(costs.blocks)},
    {"threads", "threads launched", FIELD(costs.threads)},
    {"instructions", "instructions that all the warps run", FIELD(costs.instructions),
     BY_LINE(INSTRUCTIONS)},
    {"parallel_steps", "parallel steps", FIELD(costs.parallel_steps), BY_LINE(STEPS)},
    {"block_barriers", "calls of __syncthreads() by one block", FIELD(costs.barriers),
     BY_LINE(BARRIERS), .line_words = "calls of __syncthreads(), in all blocks together"},
    {"block_waits", "times that one block waits, at __syncthreads() or at a cuda::barrier",
     FIELD(costs.block_waits)},
    {"thread_accesses", "memory accesses by the busiest thread", FIELD(costs.thread_accesses),
     BY_LINE(GLOBAL_REQUESTS), .also = COST_SHARED_REQUESTS,
     .line_words = "memory requests, from all warps together"},
    {"shuffles", "warp shuffles", FIELD(costs.warp_exchanges), BY_LINE(SHUFFLES)},
    {"votes", "warp votes, such as ballots", FIELD(costs.votes)},
    {"atomics", "atomic operations", .read = atomics, BY_LINE(GLOBAL_ATOMICS),
     .also = COST_SHARED_ATOMICS},
    {"global_atomics", "atomic operations on global memory", FIELD(costs.global_atomics),
     BY_LINE(GLOBAL_ATOMICS)},
    {"shared_atomics", "atomic operations on shared memory", FIELD(costs.shared_atomics),
     BY_LINE(SHARED_ATOMICS)},
    {"bytes_read", "bytes read from global memory", "bytes read from", .read = bytes_read,
     BY_LINE(BYTES_READ)},
    {"bytes_written", "bytes written to global memory", "bytes written to", .read = bytes_written,
     BY_LINE(BYTES_WRITTEN)},
    {"shared_bytes_read", "bytes read from shared memory", FIELD(costs.shared.read),
     BY_LINE(SHARED_READ)},
    {"shared_bytes_written", "bytes written to shared memory", FIELD(costs.shared.written),
     BY_LINE(SHARED_WRITTEN)},
    {"lone_requests", "requests to shared memory that only one lane of a warp makes",
     FIELD(costs.lone_requests)},
    {"one_sided_barriers", "barriers before which a block only loads tiles, or only reads them",
     FIELD(costs.one_sided_barriers)},
    {"async_bytes", "bytes loaded by asynchronous copies", FIELD(costs.async_bytes)},
    {"stalled_async_bytes", "bytes of asynchronous copies that a warp waits for immediately",
     FIELD(costs.stalled_async_bytes)},
    {"block_bytes_read", NULL, "bytes that the busiest block reads from", .read = block_bytes_read},

    {"bytes_to_device", "bytes copied to the device", FIELD(runtime.to_device)},
    {"bytes_to_host", "bytes copied to the host", FIELD(runtime.to_host)},
    {"bytes_copied", "bytes copied within the device", FIELD(runtime.copied)},
    {"bytes_filled", "bytes set by cudaMemset", FIELD(runtime.filled)},
    {"scratch_bytes", "bytes of device memory that your code holds at once",
     FIELD(runtime.allocated)},
    {"host_visible_bytes", "bytes that the host shares with the GPU (managed or pinned memory)",
     FIELD(runtime.host_visible)},
    {"host_bytes_read", "bytes that kernels load from managed or pinned memory",
     FIELD(costs.host.read)},
    {"host_bytes_written", "bytes that kernels store in managed or pinned memory",
     FIELD(costs.host.written)},
    {"stream_chain", "bytes in the longest chain of fills, copies and kernels",
     FIELD(chains[CHAIN_OF_ALL]), .is_chain = true},
    {"copy_chain", "bytes in the longest chain of fills and copies", FIELD(chains[CHAIN_OF_COPIES]),
     .is_chain = true},

    {"branches", "conditional branches", BY_LINE(BRANCHES)},
    {"divergent_branches", "divergent branches", BY_LINE(DIVERGENT)},
    {"shared_requests", "requests to shared memory", BY_LINE(SHARED_REQUESTS)},
    {"shared_passes", "passes through shared memory's banks", BY_LINE(PASSES)},
    {"bank_conflicts", "bank conflicts", BY_LINE(CONFLICTS)},
    {"atomic_conflicts", "bank conflicts in atomic operations", BY_LINE(ATOMIC_CONFLICTS)},
    {"global_requests", "requests to global memory", "requests to", BY_LINE(GLOBAL_REQUESTS)},
    {"sectors", "32-byte sectors accessed in global memory", "32-byte sectors accessed in",
     BY_LINE(SECTORS)},
    {"excess_sectors", "sectors that coalesced accesses would not need",
     "sectors that coalesced accesses would not need in", BY_LINE(EXCESS_SECTORS)},
    {"trips", "round trips to read what other blocks publish", BY_LINE(TRIPS)},
    {"trip_words", "status words read", BY_LINE(TRIP_WORDS)},
    {"signal_words", "status words written", BY_LINE(SIGNAL_WORDS)},
    {"crowded_words", "status words that share a sector with another block's",
     BY_LINE(CROWDED_WORDS)},
    {"chain", "round trips in the longest chain", FIELD(table.chain), .optimised = true},

    {"length", NULL, "elements of", .read = length},
    {"call", "calls of your function so far", .read = call_number},
    {"lockstep", "the checker runs all blocks at the same time", .read = is_lockstep},
    {"ascending", "the checker runs one block after another", .read = is_ascending},

    {"changed", NULL, "changes to", .read = changed, .explain = explain_change,
     .forbids = "Your function must not change `%s`."},
    {"library_code", "uses of CUB or Thrust", .read = library_code, .explain = explain_library,
     .forbids = "Write the kernels yourself, without the libraries CUB and Thrust."},
    {"locks", "locks taken", FIELD(costs.locks), .explain = explain_lock,
     .forbids = "Do not use a lock, which makes threads wait for their turn."},
    {"leaked_bytes", "bytes leaked", FIELD(leaked), .explain = explain_leak,
     .forbids = "Free the memory that you allocate, or use it again in the next call."},
    {0}};

const LimitCounter *counter_named(const char *name)
{
    for (const LimitCounter *counter = limit_counters; counter->name; counter++)
        if (strcmp(counter->name, name) == 0)
            return counter;
    return NULL;
}

bool counter_needs_optimised(const LimitCounter *counter)
{
    return counter->optimised || (!counter->field && !counter->read);
}

uint64_t counter_value(const LimitCounter *counter, const Budget *budget, const char *array)
{
    if (counter->field)
        return *(const uint64_t *)((const char *)budget->spent + counter->field - 1);
    if (counter->read)
        return counter->read(budget, array);
    return cost_table_total(&budget->spent->table, array).of[counter->cost];
}

const LongestChain *counter_chain(const LimitCounter *counter, const Budget *budget)
{
    return counter->is_chain ? (const void *)((const char *)budget->spent + counter->field - 1)
                             : NULL;
}

char *counter_words(const LimitCounter *counter, const char *array)
{
    return array ? xformat("%s %s", counter->array_words, array) : xstrdup(counter->words);
}
