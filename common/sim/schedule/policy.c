/* The scheduling policies. Each one is chosen to expose a different kind of mistake. */
#include "sim/schedule/policy.h"

enum { LONG_TURN = 1 << 16, RANDOM_TURN = 48, RANDOM_BLOCKS = 4 };

static uint64_t long_turn(Launch *launch)
{
    (void)launch;
    return LONG_TURN;
}

static uint64_t one_instruction(Launch *launch)
{
    (void)launch;
    return 1;
}

/* Descending: a waiter looks again as late as it can. A loop that must catch a value before that
 * value is overwritten then misses it. */
static void wake_late(Warp *waiter)
{
    LIST_PUSH(waiter->device->launch.overdue, waiter);
}

static uint64_t next_random(Launch *launch)
{
    return launch->random = hash_mix(launch->random, 0);
}

static uint64_t random_turn(Launch *launch)
{
    uint64_t random = next_random(launch);
    launch->descending = random >> 32 & 1;
    return 1 + random % RANDOM_TURN;
}

static bool sometimes(Launch *launch)
{
    return next_random(launch) % 4 == 0;
}

/* Blocks are shuffled only within small groups, so the order needs no table. */
static uint64_t shuffled_block(const SimDevice *device, uint64_t position, uint64_t count)
{
    uint64_t group = position / SHUFFLED_GROUP, first = group * SHUFFLED_GROUP;
    uint64_t left = count - first, key = hash_mix(device->config.schedule.seed, group);
    return left >= SHUFFLED_GROUP ? position ^ key % SHUFFLED_GROUP
                                  : first + (position + key % left) % left;
}

/* Random: after setting a flag, the writer may sleep until the other warps can do no more. Data
 * that it should have written before the flag then arrives too late. */
static void maybe_pause_writer(Warp *writer)
{
    Launch *launch = &writer->device->launch;
    if (!writer->sleep_after_step && launch->random >> 33 & 1) {
        writer->sleep_after_step = true;
        LIST_PUSH(launch->overdue, writer);
    }
}

/* Overtaking: the warp that draws the first ticket is held until some warp polls. That poll then
 * reads a word that its tile has not written yet, and finds whatever was left there. The same is
 * done in the last block but one, whose word is the furthest that is polled, and so is the first
 * that a short memset misses. Skipping needs one block at a time, so a full-size run does neither.
 */
static void hold_ticket(Warp *warp)
{
    Launch *launch = &warp->device->launch;
    bool is_first = !launch->ticket_drawn && !launch->held.count;
    bool is_last_polled = warp->block->id.number + 2 == launch->info.blocks;
    if (!(is_first || is_last_polled) || launch->ticket_held || warp->device->forward)
        return;
    warp->sleep_after_step = launch->ticket_drawn = launch->ticket_held = true;
    LIST_PUSH(launch->held, warp);
}

/* A block whose ticket was held polls after the next block, but must not be the one to overtake. */
static void keep_latest_block_last(Launch *launch)
{
    if (launch->held.count < 2)
        return;
    Warp **pair = launch->held.items + launch->held.count - 2, *earlier = pair[0];
    if (earlier->block->id.number > pair[1]->block->id.number) {
        pair[0] = pair[1];
        pair[1] = earlier;
    }
}

/* Overtaking: each warp is held at its first poll. In a full-size run it then never goes on, so the
 * last blocks are not held there. */
static void hold_once(Warp *warp)
{
    Launch *launch = &warp->device->launch;
    if (warp->device->forward && warp->block->id.number + SIM_OVERTAKERS >= launch->info.blocks)
        return;
    if (launch->ticket_held)
        spin_wake(launch->held.items[--launch->held.count]);
    launch->ticket_held = false;
    if (warp->spin.was_held)
        return;
    warp->sleep_after_step = warp->spin.was_held = true;
    LIST_PUSH(launch->held, warp);
    keep_latest_block_last(launch);
}

/* Overtaking: releases the warp that was held last, and the next time all the others. */
static bool release_held(Launch *launch)
{
    if (!launch->held.count)
        return false;
    size_t staying = launch->overtaken ? 0 : launch->held.count - 1;
    for (size_t i = staying; i < launch->held.count; i++)
        spin_wake(launch->held.items[i]);
    launch->held.count = staying;
    launch->overtaken = !launch->overtaken && !launch->ticket_held;
    launch->ticket_held = false;
    return true;
}

static bool is_jumping(Launch *launch)
{
    return launch->jumps;
}

static void run_next(Launch *launch, Warp *warp)
{
    launch->jumps = true;
    spin_wake(warp);
    launch->jumps = false;
}

/* Starving: one warp of block 0 is held before each swap. The warp that let it try goes on then. */
static bool hold_before_swap(Warp *warp)
{
    Launch *launch = &warp->device->launch;
    bool was_held = warp->spin.was_held;
    warp->spin.was_held = !was_held && !warp->block->id.number && !launch->held.count;
    if (!warp->spin.was_held)
        return false;
    warp->spin.busy_laps = 0; // it gives way anyhow, and must not miss a swap by yielding
    LIST_PUSH(launch->held, warp);
    if (launch->overdue.count)
        run_next(launch, launch->overdue.items[--launch->overdue.count]);
    return true;
}

/* Starving: the held warp tries once after each swap of another warp, and so fails each time. */
static void let_held_try(Warp *warp)
{
    Launch *launch = &warp->device->launch;
    if (!launch->held.count || launch->held.items[0] == warp)
        return;
    warp->sleep_after_step = true;
    LIST_PUSH(launch->overdue, warp);
    run_next(launch, launch->held.items[--launch->held.count]);
}

static bool release_starved(Launch *launch)
{
    return launch->held.count && spin_wake(launch->held.items[--launch->held.count]);
}

static const Policy policies[] = {
    [SIM_ASCENDING] = {"ascending", .blocks_at_once = 1, .begin_turn = long_turn},
    [SIM_DESCENDING] = {"descending", .blocks_at_once = 1, .descending = true,
                        .begin_turn = long_turn, .on_change = wake_late},
    [SIM_RANDOM] = {"random", .blocks_at_once = RANDOM_BLOCKS, .begin_turn = random_turn,
                    .jumps_queue = sometimes, .block_at = shuffled_block,
                    .on_signal = maybe_pause_writer},
    [SIM_LOCKSTEP] = {"lockstep", .blocks_at_once = ALL_THAT_FIT, .in_rounds = true,
                      .begin_turn = one_instruction},
    [SIM_OVERTAKING] = {"overtaking", .blocks_at_once = 1, .begin_turn = long_turn,
                        .on_poll = hold_once, .on_ticket = hold_ticket, .on_idle = release_held},
    [SIM_STARVING] = {"starving", .blocks_at_once = 1, .begin_turn = long_turn,
                      .jumps_queue = is_jumping, .delays_swap = hold_before_swap,
                      .on_swap = let_held_try, .on_idle = release_starved},
};

const Policy *policy_of(SimOrder order)
{
    return &policies[order];
}

const char *sim_order_name(SimOrder order)
{
    return policy_of(order)->name;
}

SimSchedule sim_schedule(unsigned index)
{
    return (SimSchedule){index <= SIM_LOCKSTEP ? (SimOrder)index : SIM_RANDOM, index};
}
