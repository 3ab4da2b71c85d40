/* Recognises spin loops, and puts them to sleep until the memory that they read changes.
 *
 * A poll is an atomic or volatile read, and a lap is one iteration of a loop. Without sleeping, a
 * chain of N blocks that each wait for the one before would cost N * N laps.
 *
 * A wrong guess here costs only time. Every sleeping warp is also woken whenever nothing else can
 * run, and only the scheduler decides that a launch is stuck. */
#include <string.h>

#include "sim/core/liveness.h"
#include "sim/schedule/policy.h"

enum {
    BUSY_LAPS = 64, /* a loop that polls ever new values lets others run after this many laps */
    FIRST_PROOF = 1 << 15,
    EXAMINED_LAPS = 1 << 12,
    FIRST_PROBE = 64, /* laps with no change to memory, before we look for a repeated state */
};

static uint64_t word_at(const uint8_t *at, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, at, size < sizeof value ? size : sizeof value);
    return value;
}

/* A swap that fails is no look at another block's progress, and two blocks have none to overtake.
 */
static bool polls_other_blocks(const Launch *launch, const SimAccess *access)
{
    return access->polls && !access->changed && !access->operation->compares &&
           access->object->space == SIM_SPACE_GLOBAL && !access->by.site->in_library &&
           launch->info.blocks > 2;
}

/* An atomic operation that only counts, or draws a ticket, is a loop's work and not its wait. */
static bool may_be_wait(const SimAccess *access)
{
    return access->polls || access->operation->kind != SIM_UPDATE ||
           (!access->changed &&
            (access->used || access->operation->compares || access->operation->exchanges));
}

bool sim_blocks_have_polled(const SimDevice *device)
{
    return device->blocks_have_polled;
}

void spin_note_poll(Warp *warp, const SimAccess *access, const uint8_t *data)
{
    Spin *spin = &warp->spin;
    unsigned size = access->operation->size, first = sim_first_lane(access->by.lanes);
    const uint8_t *previous = NULL;
    spin->last_poll = (SimWaiter){access->by, false, true,
                                  (SimPlace){access->object, NULL, (int64_t)access->offsets[first],
                                             size, access->object->space}};
    spin->last_poll_waits = access->polls;
    spin->flag_reads += access->polls;
    if (may_be_wait(access)) {
        spin->last_wait = spin->last_poll;
        spin->waits++;
    }
    warp->device->blocks_have_polled |= polls_other_blocks(&warp->device->launch, access);
    FOR_LANES (lane, access->by.lanes) {
        const uint8_t *at = data + access->offsets[lane];
        if (at == previous)
            continue;
        Polled *polled = &spin->polled[spin->polls++ % SIM_LANES];
        *polled = (Polled){at, word_at(at, size), size};
        spin->trail += hash_mix((uintptr_t)at, polled->value);
        previous = at;
    }
    const Policy *policy = warp->device->launch.policy;
    if (access->polls && policy->on_poll)
        policy->on_poll(warp);
    if (policy->on_ticket && !access->polls && access->changed && access->used &&
        access->object->space == SIM_SPACE_GLOBAL)
        policy->on_ticket(warp);
    if (policy->on_swap && access->operation->compares && access->changed)
        policy->on_swap(warp);
}

bool run_swap(Warp *warp, Strand *strand, Step *step, uint32_t active)
{
    const Policy *policy = warp->device->launch.policy;
    if (!policy->delays_swap || !policy->delays_swap(warp))
        return run_memory(warp, strand, step, active);
    strand->pc--;
    strand->state = STRAND_ASLEEP;
    return false;
}

bool spin_wake(Warp *warp)
{
    bool woken = false;
    for (unsigned i = 0; i < warp->strand_count; i++) {
        if (warp->strands[i].state != STRAND_ASLEEP)
            continue;
        warp->strands[i].state = STRAND_READY;
        woken = true;
    }
    if (woken)
        schedule_warp(warp);
    return woken;
}

static uint64_t watch_key(const uint8_t *at)
{
    return (uintptr_t)at / 8;
}

void spin_wake_overdue(Launch *launch)
{
    while (launch->overdue.count)
        spin_wake(launch->overdue.items[--launch->overdue.count]);
}

/* Tells the warps that watch one word that `writer` has changed it. */
static void notify_watchers(Warp *writer, uint64_t key)
{
    Launch *launch = &writer->device->launch;
    const Policy *policy = launch->policy;
    uint64_t first = map_get(&launch->watches, key);
    if (first && policy->on_signal)
        policy->on_signal(writer);
    for (uint64_t at = first; at; at = launch->watchers.items[at - 1].next) {
        if (policy->on_change)
            policy->on_change(launch->watchers.items[at - 1].warp);
        else
            spin_wake(launch->watchers.items[at - 1].warp);
    }
    map_set(&launch->watches, key, 0);
}

void spin_note_change(Warp *warp, const SimAccess *access, const uint8_t *data)
{
    Launch *launch = &warp->device->launch;
    warp->spin.changes++;
    launch->changes++;
    FOR_LANES (lane, launch->watches.count ? access->changed : 0)
        for (unsigned skip = 0; skip < access->operation->size; skip += 8)
            notify_watchers(warp, watch_key(data + access->offsets[lane] + skip));
    if (!launch->watches.count)
        launch->watchers.count = 0;
}

void spin_forget_watches(Launch *launch)
{
    map_free(&launch->watches);
    launch->watchers.count = 0;
}

/* Asks to be woken when one of the last `count` polled words changes. Returns false, and watches
 * nothing, if one of them has changed already. */
static bool watch(Warp *warp, uint32_t count)
{
    Launch *launch = &warp->device->launch;
    const Spin *spin = &warp->spin;
    count = count < SIM_LANES ? count : SIM_LANES;
    for (uint32_t i = 1; i <= count; i++) {
        const Polled *polled = &spin->polled[(spin->polls - i) % SIM_LANES];
        if (word_at(polled->at, polled->size) != polled->value)
            return false;
    }
    for (uint32_t i = 1; i <= count; i++) {
        uint64_t key = watch_key(spin->polled[(spin->polls - i) % SIM_LANES].at);
        LIST_PUSH(launch->watchers, (Watcher){warp, (uint32_t)map_get(&launch->watches, key)});
        map_set(&launch->watches, key, launch->watchers.count);
    }
    return true;
}

static LoopVisit *visit_of(Spin *spin, const Step *branch, uint32_t frees)
{
    for (size_t i = 0; i < COUNT_OF(spin->visits); i++)
        if (spin->visits[i].branch == branch)
            return &spin->visits[i];
    LoopVisit *visit = &spin->visits[spin->next_visit++ % COUNT_OF(spin->visits)];
    *visit = (LoopVisit){branch,        spin->trail, 0,           spin->polls,
                         spin->changes, frees,       spin->waits, spin->flag_reads};
    return visit;
}

/* A loop is waiting if a lap polled the same values as the lap before, and changed no memory.
 * Returns false if the strand must stop running for now. */
static bool lap_polled(Warp *warp, Strand *strand, const Step *branch)
{
    Spin *spin = &warp->spin;
    Launch *launch = &warp->device->launch;
    LoopVisit *visit = visit_of(spin, branch, launch->frees), before = *visit;
    *visit = (LoopVisit){branch,      spin->trail,     spin->trail - before.trail,
                         spin->polls, spin->changes,   launch->frees,
                         spin->waits, spin->flag_reads};
    spin->last_lap_polled = spin->polls != before.polls;
    spin->last_lap_waited = spin->waits != before.waits;
    if (!spin->last_lap_polled)
        return true;
    if (visit->lap == before.lap && spin->changes == before.changes &&
        launch->frees == before.frees && watch(warp, spin->polls - before.polls)) {
        strand->state = STRAND_ASLEEP;
        launch->unsure_sleep |= !spin->last_poll_waits;
        return false;
    }
    if (spin->flag_reads == before.flag_reads || ++spin->busy_laps % BUSY_LAPS)
        return true;
    strand_yield(warp, strand);
    warp->gives_way = true;
    launch->wants_block |= !warp->device->forward; // skipping needs one block at a time
    return false;
}

/* Dead registers are left out, since a Fusion does not write them. */
static uint64_t frame_hash(uint64_t hash, const Frame *frame, const Step *step, uint32_t lanes)
{
    const Code *code = frame->code;
    for (uint32_t i = 0; i < code->function->register_count; i++) {
        if (!is_live(&code->live[step - code->steps], i))
            continue;
        const uint64_t *values = frame->registers[i].lane;
        uint64_t sum = code->is_predicate[i] ? values[0] & lanes : 0;
        FOR_LANES (lane, code->is_predicate[i] ? 0 : lanes)
            sum = (sum ^ sum >> 31) * 0x9e3779b97f4a7c15U + values[lane];
        hash = hash_mix(hash, sum);
    }
    return hash;
}

uint64_t strand_hash(const Warp *warp, const Strand *strand)
{
    uint64_t hash = hash_mix(strand->frame->path + strand->pc, strand->lanes);
    const Step *step = strand->state >= STRAND_AT_BARRIER ? waiting_step(strand)
                                                          : &strand->frame->code->steps[strand->pc];
    for (const Frame *frame = strand->frame; frame; step = frame->call, frame = frame->caller)
        hash = frame_hash(hash, frame, step, strand->lanes);
    size_t size = strand->frame->local_base + strand->frame->code->function->frame_bytes;
    FOR_LANES (lane, size ? strand->lanes : 0)
        hash = hash_bytes(hash, warp->local + (size_t)lane * warp->local_stride, size);
    return hash;
}

/* A loop with no polls is waiting if a lap leaves its registers and local memory unchanged. Hashing
 * those is slow, so we compare only after 64, 128, 256... laps. Returns false if it now sleeps. */
static bool lap_repeated(Warp *warp, Strand *strand, const Step *branch)
{
    Spin *spin = &warp->spin;
    if (spin->changes != spin->changes_seen) {
        spin->changes_seen = spin->changes;
        spin->quiet_laps = 0;
        spin->probe = NULL;
    }
    if (spin->probe == branch) {
        if (strand_hash(warp, strand) == spin->probe_hash) {
            strand->state = STRAND_ASLEEP;
            return false;
        }
        spin->probe = NULL;
    }
    uint32_t laps = ++spin->quiet_laps;
    if (laps >= FIRST_PROBE && !(laps & (laps - 1))) {
        spin->probe = branch;
        spin->probe_hash = strand_hash(warp, strand);
    }
    return true;
}

/* We look after 2^15, 2^16... laps. For a few laps from then, we look at each new branch, since the
 * first may belong to an inner loop that does end. */
static bool has_endless_loop(Warp *warp, const Strand *strand, const Step *branch)
{
    Spin *spin = &warp->spin;
    uint64_t period = ++spin->laps / EXAMINED_LAPS;
    if (spin->laps < FIRST_PROOF || period & (period - 1))
        return false;
    if (spin->laps % EXAMINED_LAPS == 0)
        spin->last_examined = NULL;
    // An outer loop's branch comes later in its function, or is in a caller.
    uint32_t depth = strand->frame->depth;
    if (spin->last_examined &&
        (depth > spin->examined_depth ||
         (depth == spin->examined_depth && (uintptr_t)branch <= (uintptr_t)spin->last_examined)))
        return false;
    spin->examined_depth = depth;
    spin->last_examined = branch;
    return loop_is_endless(warp, strand, branch);
}

bool spin_lap(Warp *warp, Strand *strand, Step *branch)
{
    warp->spin.last_lap = branch;
    warp->spin.last_lap_code = strand->frame->code;
    if (has_endless_loop(warp, strand, branch)) {
        SimThreads by =
            threads_at(warp, strand->frame, &strand->frame->code->steps[strand->pc], strand->lanes);
        fail_launch(warp->device, SIM_FAULT_ENDLESS, &by, NULL);
        return false;
    }
    bool follows = warp->device->forward && forward_lap(warp, strand, branch);
    if ((warp->spin.polls && !lap_polled(warp, strand, branch)) ||
        !lap_repeated(warp, strand, branch))
        return false;
    if (follows)
        strand_resume(strand);
    return !follows;
}
