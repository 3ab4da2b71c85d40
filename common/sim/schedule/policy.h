/** @file
 * A scheduling policy makes the choices that CUDA leaves open: which block starts next, which warp
 * runs, and for how long. There is one policy for each SimOrder. The scheduler (scheduler.c) and
 * the detection of waiting loops (spin.c) work the same under all of them.
 *
 * To add a schedule, add its SimOrder and its entry in the table in policy.c.
 */
#ifndef SYNCLAB_SIM_SCHEDULE_POLICY_H
#define SYNCLAB_SIM_SCHEDULE_POLICY_H

#include "sim/core/machine.h"

enum { ALL_THAT_FIT = 0, SHUFFLED_GROUP = 8 };

/** Every function but `begin_turn` may be NULL, which keeps the ascending schedule's behaviour. */
struct Policy {
    const char *name;
    /** How many blocks start when no warp can run, or ALL_THAT_FIT. */
    uint64_t blocks_at_once;
    /** High blocks, warps and lanes go first. */
    bool descending;
    /** Every queued warp takes one turn before any block starts. SimWork::rounds counts this. */
    bool in_rounds;
    /** The most instructions that the next turn may run. */
    uint64_t (*begin_turn)(Launch *launch);
    /** Whether a warp that has become ready goes to the front of the queue, not to the back. */
    bool (*jumps_queue)(Launch *launch);
    /** Which of the `count` blocks starts at `position`. It must be a permutation that keeps
     * each block in its group of SHUFFLED_GROUP. */
    uint64_t (*block_at)(const SimDevice *device, uint64_t position, uint64_t count);
    /** The warp has just read a flag in a loop that waits for that flag. */
    void (*on_poll)(Warp *warp);
    /** The warp has just changed a global word with an atomic, and goes on to use the old value. */
    void (*on_ticket)(Warp *warp);
    /** The warp is about to run a compare-and-swap. Returns true if it must sleep first. */
    bool (*delays_swap)(Warp *warp);
    /** A compare-and-swap of the warp has just changed a word. */
    void (*on_swap)(Warp *warp);
    /** The warp has just changed a word that sleeping warps wait for. */
    void (*on_signal)(Warp *writer);
    /** The word that this sleeping warp waits for has changed. By default it wakes at once. */
    void (*on_change)(Warp *waiter);
    /** No warp can run and no block can start. Returns true if the policy was holding warps back
     * and has released some, so that the launch is not stuck. */
    bool (*on_idle)(Launch *launch);
};

const Policy *policy_of(SimOrder order);

#endif
