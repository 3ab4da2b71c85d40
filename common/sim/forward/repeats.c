/* Begins and ends the iterations of rows, blocks and loops, and skips those that are alike.
 *
 * The slope of a carried value, such as a loop's counter, is not known in advance. So the first
 * iteration only sees how much each grows. The second takes that as the slope, and proves it.
 *
 * Some code cannot be skipped: a sum of floats that keeps growing, say. Then the work soon passes
 * its limit. We drop the running blocks, run the grid's last block, and run no more. */
#include <stdlib.h>
#include <string.h>

#include "sim/forward/forward.h"
#include "sim/memory/on_demand.h"

enum {
    WORK_LIMIT = 16000000,
    LAST_BLOCK_WORK = 1500000,
    FOLLOWED_WORK = 12, /* an instruction takes about this many times as long with its slopes */
    /* A block that runs longer is likely to be drawing every tile itself, and only its loop
       repeats. */
    LONGEST_FOLLOWED_BLOCK = 200000,
    STORED_LIMIT = 64 << 20,
    MOST_GUESSES = 2,
    ENDLESS_WRAPS = 8,
    /* Host code goes on with wrong values once blocks have been dropped, and might never end. */
    MOST_EMPTY_LAUNCHES = 2,
};

/* An input has a few rows and blocks that differ from all others, which is no reason to wait. */
static const int32_t excused[AXES] = {[ROW_AXIS] = 3, [BLOCK_AXIS] = 1};

#define UNBOUNDED (UINT64_C(1) << 48)

/* Nothing can be skipped after a bad access, and one is enough to report. */
static void note_bad_access(void *self, const SimBadAccess *access)
{
    (void)access;
    ((Forward *)self)->has_failed = true;
}

Forward *forward_create(SimDevice *device)
{
    static const SimListener listener = {
        .access = notice_access, .shuffle = follow_shuffle, .bad_access = note_bad_access};
    Forward *forward = xcalloc(1, sizeof *forward);
    forward->device = device;
    sim_listen(device, &listener, forward);
    return forward;
}

void forward_end_launch(SimDevice *device)
{
    Forward *forward = device->forward;
    for (unsigned axis = 0; axis < AXES; axis++)
        free(forward->repeats[axis].carried.items);
    for (unsigned warp = 0; warp < MAX_WARPS; warp++)
        free(forward->local[warp].items);
    map_free(&forward->loops);
    map_free(&forward->registers);
    map_free(&forward->counters);
    free(forward->slopes.items);
    free(forward->shared.items);
    free(forward->objects.items);
    free(forward->uses.items);
    free(forward->undo.items);
    free(forward->saved.items);
    arena_free(&forward->arena);
    if (forward->coverage == SIM_RAN_PART && !device->launch.status && !forward->communicates)
        forward->coverage = SIM_RAN_LAST_ALONE;
    if (forward->coverage == SIM_RAN_PART && !device->launch.status)
        device->launch.status = SIM_CANNOT_RUN;
    *forward = (Forward){device, forward->work + device->launch.work.instructions,
                         forward->coverage, forward->empty_launches};
}

SimCoverage sim_coverage(const SimDevice *device)
{
    return device->forward->coverage;
}

static void begin_iteration(Forward *forward, unsigned axis, uint64_t count)
{
    if (!forward->slopes.count)
        LIST_PUSH(forward->slopes, (Slope){0});
    if (!forward->axes)
        forward->uses.count = forward->undo.count = forward->saved.count = 0;
    Repeat *repeat = &forward->repeats[axis];
    repeat->open = true;
    repeat->count = count;
    repeat->began = ++forward->time;
    repeat->first_use = forward->uses.count;
    repeat->first_undo = forward->undo.count;
    repeat->carried.count = 0;
    repeat->involves_others = false;
    repeat->overflow.site = NULL;
    forward->axes |= 1U << axis;
}

static void close_repeat(Forward *forward, unsigned axis)
{
    Repeat *repeat = &forward->repeats[axis];
    for (size_t i = repeat->first_use; i < forward->uses.count; i++)
        forward->uses.items[i].slope.along[axis] = 0;
    repeat->count = 1;
    forward->axes &= ~(1U << axis);
    slopes_forget(forward, axis);
    repeat->open = false;
}

/* If all the warps of a block take a loop together, each of them counts down the wait. */
static void back_off(const Forward *forward, unsigned axis, Backoff *backoff)
{
    unsigned warps =
        forward->repeats[axis].involves_others ? forward->device->launch.info.warps : 1;
    backoff->guesses = 0;
    uint64_t failures = backoff->failures > 0 ? (uint64_t)backoff->failures : 0;
    backoff->wait = failures * failures * failures * warps;
    backoff->failures++;
}

static bool has_waited(Backoff *backoff)
{
    if (!backoff->wait)
        return true;
    backoff->wait--;
    return false;
}

/* Whether the tags of a value in memory are still those of one value of its size. */
static bool is_whole(const Carried *variable)
{
    const SlopeTag *tag = variable->tag;
    return tag->size == variable->bits / 8 && !tag->overwritten &&
           (variable->bits < 64 ||
            (!tag[1].size && !tag[1].overwritten && tag[1].slope == tag->slope));
}

/* Whether the next iteration finds the value as the slopes have promised. */
static bool grew_by_slope(const Forward *forward, unsigned axis, const Carried *variable)
{
    const SlopeTag *tag = variable->tag;
    Slope then = slope_of(forward, variable->slope, variable->bits);
    Slope now = slope_of(forward, tag->slope, variable->bits);
    uint64_t growth = carried_value(variable) - variable->value;
    if (variable->in_words && !is_whole(variable) &&
        (then.along[axis] || (variable->bits == 64 && tag[1].slope)))
        return false;
    return !((growth - (uint64_t)then.along[axis]) & low_bits(variable->bits)) &&
           !memcmp(&then, &now, sizeof then);
}

static bool all_grew_by_slope(const Forward *forward, unsigned axis)
{
    const Repeat *repeat = &forward->repeats[axis];
    for (size_t i = 0; i < repeat->carried.count; i++)
        if (!grew_by_slope(forward, axis, &repeat->carried.items[i]))
            return false;
    return true;
}

/* Gives each carried value the slope by which it has grown in each of the last `iterations`. */
static void guess_slopes(Forward *forward, unsigned axis, uint64_t iterations)
{
    const Repeat *repeat = &forward->repeats[axis];
    for (size_t i = 0; i < repeat->carried.count; i++) {
        const Carried *variable = &repeat->carried.items[i];
        uint64_t value = carried_value(variable);
        if (value == variable->value || variable->bits == 1)
            continue;
        if (variable->in_words && !is_whole(variable))
            continue;
        Slope slope = slope_of(forward, variable->tag->slope, variable->bits);
        slope.along[axis] = (int64_t)(value - variable->value) / (int64_t)iterations;
        carried_set(variable, value, slope_id(forward, slope));
    }
}

/* Each new value comes from the old one, since two entries may be for the same bytes. */
static void advance_carried(Forward *forward, unsigned axis)
{
    const Repeat *repeat = &forward->repeats[axis];
    for (size_t i = 0; i < repeat->carried.count; i++) {
        const Carried *variable = &repeat->carried.items[i];
        uint64_t step = (uint64_t)slope_of(forward, variable->slope, variable->bits).along[axis];
        if (step)
            carried_set(variable, variable->value + (iterations_to_skip(repeat) + 1) * step,
                        variable->tag->slope);
    }
}

/* Returns how many iterations were skipped. */
static uint64_t end_iteration(Forward *forward, unsigned axis, Backoff *backoff)
{
    Repeat *repeat = &forward->repeats[axis];
    bool proved = iterations_to_skip(repeat) && all_grew_by_slope(forward, axis);
    bool guesses = iterations_to_skip(repeat) && !proved && backoff->guesses++ < MOST_GUESSES;
    // A loop that nothing ends is left to spin.c.
    if (!proved || repeat->count == UNBOUNDED)
        lower_count(forward, axis, 1);
    else
        skip_global_accesses(forward, axis);
    uint64_t skipped = iterations_to_skip(repeat);
    if (skipped) {
        advance_carried(forward, axis);
        *backoff = (Backoff){.failures = -excused[axis], .wait = 1};
    } else if (!guesses) {
        back_off(forward, axis, backoff);
    }
    close_repeat(forward, axis);
    // A block carries only counters, whose slopes are worth keeping for the next try.
    if (guesses || (axis < FIRST_LOOP_AXIS && !forward->device->launch.frees))
        guess_slopes(forward, axis, skipped + 1);
    return skipped;
}

/* Ends the loops from `first` on, with nothing skipped. */
static void abandon_loops(Forward *forward, unsigned first)
{
    for (unsigned axis = AXES; axis-- > first;) {
        if (!forward->repeats[axis].open)
            continue;
        back_off(forward, axis, &forward->repeats[axis].history->backoff);
        close_repeat(forward, axis);
    }
}

/* A hash of where each thread of the block is, or 0 if another warp than `own` is in the middle of
 * an instruction. */
static uint64_t position_of(const Warp *own)
{
    const Block *block = own->block;
    unsigned warps = own->device->launch.info.warps;
    uint64_t hash = block->copies.count ? 0 : 1;
    for (const Warp *warp = block->warps; hash && warp < block->warps + warps; warp++) {
        uint64_t sum = (uintptr_t)warp->local;
        for (const Strand *strand = warp->strands; strand < warp->strands + warp->strand_count;
             strand++) {
            if (strand->state == STRAND_AT_COLLECTIVE && warp != own)
                return 0;
            uint64_t place = hash_mix((uint64_t)strand->pc << 32 | strand->lanes,
                                      strand->state >= STRAND_AT_BARRIER);
            for (const Frame *frame = strand->frame; frame; frame = frame->caller)
                place = hash_mix(place, (uintptr_t)frame + frame->path);
            sum += place;
        }
        hash = hash_mix(hash, sum);
    }
    FOR_LANES (id, hash ? block->barriers_used : 0)
        hash = hash_mix(hash,
                        block->barriers[id].waiting + ((uint64_t)block->barriers[id].votes << 32));
    return hash;
}

/* Returns whether the iterations that are alike end at an overflow. `block` is where it happens. */
static bool announce_overflow(Forward *forward, unsigned axis, const SimBlock *block)
{
    const Repeat *repeat = &forward->repeats[axis];
    SimOverflow overflow = {repeat->overflow, repeat->overflows_signed, axis >= FIRST_LOOP_AXIS};
    overflow.by.block = block;
    if (!overflow.by.site)
        return false;
    EMIT(forward->device, overflow, &overflow);
    return true;
}

/* A counter that wraps around again and again never reaches the bound that it is compared with. */
static void count_wrap(Forward *forward, const Warp *warp, LoopHistory *history, SimThreads by)
{
    uint64_t which = warp->block->serial * MAX_WARPS + warp->index;
    history->wraps = history->wrapping_warp == which ? history->wraps + 1 : 1;
    history->wrapping_warp = which;
    if (history->wraps == ENDLESS_WRAPS)
        fail_launch(forward->device, SIM_FAULT_WRAPS, &by, NULL);
}

static void end_lap(Forward *forward, unsigned axis, const Warp *warp)
{
    Repeat *repeat = &forward->repeats[axis];
    abandon_loops(forward, axis + 1);
    if (position_of(warp) != repeat->position)
        lower_count(forward, axis, 1);
    if (end_iteration(forward, axis, &repeat->history->backoff) &&
        announce_overflow(forward, axis, &warp->block->id))
        count_wrap(forward, warp, repeat->history, repeat->overflow);
}

static LoopHistory *history_of(Forward *forward, const Step *branch)
{
    LoopHistory *history = map_get_pointer(&forward->loops, (uintptr_t)branch);
    if (!history) {
        history = arena_alloc(&forward->arena, sizeof *history);
        map_set_pointer(&forward->loops, (uintptr_t)branch, history);
    }
    return history;
}

bool forward_lap(Warp *warp, const Strand *strand, const Step *branch)
{
    Forward *forward = warp->device->forward;
    unsigned axis = FIRST_LOOP_AXIS;
    while (axis < AXES && forward->repeats[axis].open && forward->repeats[axis].branch != branch)
        axis++;
    if (axis == AXES)
        return false;
    Repeat *repeat = &forward->repeats[axis];
    if (repeat->open && (repeat->warp != warp || repeat->frame != strand->frame))
        return false;
    if (repeat->open)
        end_lap(forward, axis, warp);
    LoopHistory *history = history_of(forward, branch);
    if (!has_waited(&history->backoff))
        return false;
    repeat->position = position_of(warp);
    if (!repeat->position) {
        slopes_forget(forward, axis);
        return false;
    }
    begin_iteration(forward, axis, UNBOUNDED);
    repeat->warp = warp;
    repeat->frame = strand->frame;
    repeat->branch = branch;
    repeat->lanes = strand->lanes;
    repeat->history = history;
    repeat->parked = 0;
    for (unsigned i = 0; i < warp->strand_count; i++)
        if (warp->strands[i].state == STRAND_AT_COLLECTIVE)
            repeat->parked |= warp->strands[i].lanes;
    forward->block = warp->block;
    return true;
}

/* An iteration can't be repeated if its lanes leave the loop, or if parked lanes go on. */
static void watch_loop(Forward *forward, unsigned axis, const Warp *warp, const Strand *strand)
{
    Repeat *repeat = &forward->repeats[axis];
    repeat->involves_others |= warp != repeat->warp;
    if (warp != repeat->warp)
        return;
    bool leaves = repeat->frame == strand->frame && repeat->lanes & strand->lanes &&
                  (strand->pc < repeat->branch->instr->target ||
                   &strand->frame->code->steps[strand->pc] > repeat->branch);
    if (leaves || repeat->parked & strand->lanes)
        lower_count(forward, axis, 1);
}

bool forward_follow(Warp *warp, const Strand *strand)
{
    Forward *forward = warp->device->forward;
    if (!forward->axes)
        return false;
    follow_arguments(forward);
    forward->block = forward->block ? forward->block : warp->block;
    if (forward->block != warp->block)
        hold_axes(forward, 0);
    for (unsigned axis = FIRST_LOOP_AXIS; axis < AXES; axis++)
        if (forward->repeats[axis].open)
            watch_loop(forward, axis, warp, strand);
    forward->warp = warp;
    forward->frame = strand->frame;
    forward->step = &strand->frame->code->steps[strand->pc];
    forward->work += FOLLOWED_WORK - 1;
    if (++forward->followed_in_block == LONGEST_FOLLOWED_BLOCK) {
        lower_count(forward, ROW_AXIS, 1);
        lower_count(forward, BLOCK_AXIS, 1);
    }
    if (forward->axes)
        follow_instruction(forward, strand->lanes);
    unsigned first_dead = AXES;
    while (first_dead > FIRST_LOOP_AXIS && !(forward->axes >> (first_dead - 1) & 1))
        first_dead--;
    abandon_loops(forward, first_dead);
    return true;
}

/* The blocks stop where they are, as if the GPU never got back to them. */
static void drop_running_blocks(SimDevice *device)
{
    Launch *launch = &device->launch;
    for (size_t slot = 0; slot < launch->slots.count; slot++)
        if (launch->slots.items[slot]->running)
            block_drop(device, launch->slots.items[slot]);
    for (; launch->queued; launch->queued--, launch->first = launch->first->next)
        launch->first->queued = false;
    launch->held.count = launch->overdue.count = 0;
    spin_forget_watches(launch);
}

static void skip_blocks(Forward *forward, unsigned axis, Backoff *backoff, uint64_t blocks_each)
{
    Launch *launch = &forward->device->launch;
    Repeat *repeat = &forward->repeats[axis];
    if (!repeat->open)
        return;
    SimBlock first_unlike = {.number = launch->low + (repeat->count - 1) * blocks_each};
    launch->low += end_iteration(forward, axis, backoff) * blocks_each;
    announce_overflow(forward, axis, &first_unlike);
}

/* How many of the next `count` blocks or rows may be alike. The last of those always runs, and a
 * block that overtakes must run. */
static uint64_t up_to_overtaker(const SimDevice *device, uint64_t count, uint64_t blocks_each)
{
    const Launch *launch = &device->launch;
    uint64_t left = launch->info.blocks - launch->low;
    if (device->config.schedule.order != SIM_OVERTAKING)
        return count;
    uint64_t most = left < SIM_OVERTAKERS ? 0 : (left - SIM_OVERTAKERS) / blocks_each + 1;
    return most < count ? most : count;
}

void forward_before_block(SimDevice *device)
{
    Forward *forward = device->forward;
    Launch *launch = &device->launch;
    SimDim grid = launch->info.launch.grid;
    abandon_loops(forward, FIRST_LOOP_AXIS);
    if (launch->held.count && !launch->queued) {
        drop_running_blocks(device);
        forward->coverage = SIM_RAN_LAST;
    }
    bool alone = !launch->running && launch->high == launch->info.blocks && !launch->from_high;
    if (!alone)
        hold_axes(forward, 0);
    forward->block = NULL;
    forward->calls = false;
    forward->followed_in_block = 0;
    skip_blocks(forward, BLOCK_AXIS, &forward->block_backoff, 1);
    if (launch->low % grid.x == 0) {
        skip_blocks(forward, ROW_AXIS, &forward->row_backoff, grid.x);
        uint64_t rows = up_to_overtaker(device, grid.y - launch->low / grid.x % grid.y, grid.x);
        if (rows > 2 && alone && has_waited(&forward->row_backoff))
            begin_iteration(forward, ROW_AXIS, rows);
    }
    uint64_t blocks = up_to_overtaker(device, grid.x - launch->low % grid.x, 1);
    if (has_waited(&forward->block_backoff) && blocks > 2 && alone)
        begin_iteration(forward, BLOCK_AXIS, blocks);
}

static void give_up(SimDevice *device)
{
    device->forward->coverage = SIM_RAN_PART;
    if (!device->launch.status)
        device->launch.status = SIM_CANNOT_RUN;
}

void forward_begin_launch(SimDevice *device)
{
    if (device->forward->coverage != SIM_RAN_ALL) // it would read what dropped blocks never wrote
        device->launch.low = device->launch.high;
    if (device->forward->coverage == SIM_RAN_PART ||
        (device->forward->coverage != SIM_RAN_ALL &&
         device->forward->empty_launches++ == MOST_EMPTY_LAUNCHES))
        give_up(device);
    device->forward->row_backoff.failures = -excused[ROW_AXIS];
    device->forward->block_backoff.failures = -excused[BLOCK_AXIS];
    for (size_t i = 0; i < device->globals.count; i++)
        if (device->globals.items[i]->contents && !device->globals.items[i]->host_visible)
            contents_find_patterns(device->globals.items[i]);
}

void forward_check_work(SimDevice *device)
{
    Forward *forward = device->forward;
    Launch *launch = &device->launch;
    uint64_t work = forward->work + launch->work.instructions;
    bool full = device->too_scattered || device->stored_bytes > STORED_LIMIT;
    if (forward->has_failed)
        give_up(device);
    if (forward->coverage == SIM_RAN_PART) {
        if (work > forward->last_block_ends || device->stored_bytes > 2ULL * STORED_LIMIT)
            give_up(device);
        return;
    }
    if (launch->status || (work <= WORK_LIMIT && !full))
        return;
    if (launch->low == launch->high || launch->high < launch->info.blocks) {
        give_up(device);
        return;
    }
    abandon_loops(forward, FIRST_LOOP_AXIS);
    hold_axes(forward, 0);
    drop_running_blocks(device);
    forward->coverage = SIM_RAN_PART;
    forward->last_block_ends = work + LAST_BLOCK_WORK;
    launch->low = launch->high - 1;
    launch->wants_block = false;
}
