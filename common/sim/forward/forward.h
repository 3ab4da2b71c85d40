/** @file
 * Fast-forwarding lets a launch over billions of values run in milliseconds: see
 * SimConfig::full_size. It skips only what it has proved to be more of the same, so the results are
 * exactly those of running everything.
 *
 * A Repeat is something that is done many times: the rows of the grid, the blocks of one row, or
 * the iterations of a loop. Each Repeat has an axis. While one iteration runs, every value carries
 * a Slope, which says how much larger that value would be in each later iteration. `blockIdx.x` has
 * the slope 1 along the axis of blocks, so `blockIdx.x * 256 + threadIdx.x` has 256.
 *
 * Repeat::count is the number of iterations that are known to do the same as this one. It starts as
 * all of them, and each instruction may lower it. A comparison lowers it to the first iteration in
 * which the answer would change. So does an overflow, the end of an array, or a different value in
 * memory. An instruction for which we have no rule lowers it to 1, which is always right.
 *
 * At the end of the iteration we skip all but the last of those `count`. So the blocks that really
 * run are those on both sides of each change: the first, the last, and where an index overflows.
 *
 * - slopes.c has the rules of arithmetic.
 * - follow.c follows slopes through registers, calls, shuffles, and local and shared memory.
 * - global.c does so for global memory, and writes what the skipped iterations would have.
 * - repeats.c starts and ends iterations, and limits the work.
 */
#ifndef SYNCLAB_SIM_FORWARD_FORWARD_H
#define SYNCLAB_SIM_FORWARD_FORWARD_H

#include "sim/memory/regions.h"

/** Outer axes come first. */
enum { ROW_AXIS, BLOCK_AXIS, FIRST_LOOP_AXIS, AXES = FIRST_LOOP_AXIS + 3 };

typedef __int128 WideInt;

/** A value `v` of this iteration is `v + k * along[axis]`, wrapped to its width, `k` iterations
 * further along that axis. */
typedef struct {
    int64_t along[AXES];
} Slope;

/** An index into Forward::slopes. 0 is the slope of a constant. */
typedef uint32_t SlopeId;

/** What is kept beside one lane of a register, or one word of memory. */
typedef struct {
    SlopeId slope;
    uint32_t used;       ///< Forward::time when it was last read or written
    uint8_t size;        ///< in memory: the bytes of the value that starts here, or 0
    uint8_t overwritten; ///< in memory: a bit for each byte that a narrow store has made constant
} SlopeTag;

/** A value that an iteration read before writing it, such as a loop's counter. The next iteration
 * does the same as this one only if each such value has grown by exactly its slope. */
typedef struct {
    SlopeTag *tag;
    void *at;
    uint8_t bits, lane; ///< a predicate has 1 bit, which is bit `lane` at `at`
    bool in_words;      ///< it has a SlopeTag for each 4 bytes
    SlopeId slope;      ///< these two are as the iteration found them
    uint64_t value;
} Carried;

/** How long to wait after failures, so that what cannot be skipped runs at the usual speed. */
typedef struct {
    int32_t failures; ///< it may start below 0, to excuse the first few
    uint32_t guesses;
    uint64_t wait; ///< iterations
} Backoff;

typedef struct {
    Backoff backoff;
    /** How often a 32-bit value has wrapped around in this loop, and in which warp of the grid. */
    uint32_t wraps;
    uint64_t wrapping_warp;
} LoopHistory;

typedef struct {
    bool open;
    uint64_t count;
    uint32_t began; ///< Forward::time when the iteration began
    size_t first_use, first_undo;
    size_t first_slope; ///< no slope before this one moves along the axis
    LIST(Carried) carried;
    SimThreads overflow; ///< has a site if an overflow there set `count`
    bool overflows_signed;
    /* The rest is for loops. */
    const Warp *warp;
    const Frame *frame;
    const Step *branch;
    uint32_t lanes;
    uint32_t parked;      ///< lanes of the warp that wait at a collective, and must stay there
    bool involves_others; ///< other warps have run in this iteration
    uint64_t position;    ///< a hash of where the block's threads were when the iteration began
    LoopHistory *history;
} Repeat;

/** Bytes of global memory that were accessed, in an object that the launch writes. */
typedef struct {
    const SimObject *object;
    uint64_t start, end;
    Slope slope; ///< of the address
    bool writes;
    bool counter; ///< an atomic at a fixed address, whose value has a slope
} GlobalUse;

/** What some bytes held before they were written. */
typedef struct {
    const SimObject *object;
    uint64_t start, size;
    size_t saved; ///< a position in Forward::saved
} OldBytes;

/** Stored values, `stride` bytes apart, each of which is `rise` more than the one before. */
typedef struct {
    const SimObject *object;
    uint64_t start;
    int64_t stride;
    uint32_t size;
    uint64_t rise, count;
} Ramp;

/** What the running launch has done to one object. */
typedef struct {
    bool written;
    uint32_t last_read; ///< Forward::time, while it was not written
} ObjectHistory;

typedef LIST(SlopeTag) SlopeTags;

/** One lane's part in a shuffle that has yet to complete. */
typedef struct {
    SlopeId offered;
    SlopeTag *result;
} ShuffleLane;

enum { SLOPE_CACHE = 1024 };

struct Forward {
    SimDevice *device;
    uint64_t work; ///< instructions of earlier launches, and the extra work of following slopes
    SimCoverage coverage;
    unsigned empty_launches; ///< that have run no blocks, since blocks were dropped
    bool has_failed;
    bool communicates; ///< this launch has made an atomic or volatile access to global memory
    uint64_t last_block_ends; ///< the work at which we stop, once we have dropped blocks

    /* The rest is about the running launch. */
    Repeat repeats[AXES];
    unsigned axes; ///< a bit for each Repeat whose `count` is over 1
    uint32_t time; ///< counts the iterations that have begun
    Backoff row_backoff, block_backoff;
    Map loops;          ///< a backward branch to its LoopHistory
    const Block *block; ///< that the iterations are in
    uint64_t followed_in_block;

    /* The instruction that is about to run. */
    Warp *warp;
    Frame *frame;
    Step *step;
    uint32_t lanes;
    unsigned lane;
    bool calls; ///< it is a call, whose arguments have yet to be passed

    LIST(Slope) slopes;
    SlopeId recent_slopes[SLOPE_CACHE];
    Map registers;             ///< a Frame to its tags
    const Frame *tagged_frame; ///< these two cache an entry of `registers`
    SlopeTag *frame_tags;
    Map counters; ///< an address to its tag
    SlopeTags shared, local[MAX_WARPS];
    ShuffleLane shuffles[MAX_WARPS][SIM_LANES];

    LIST(ObjectHistory) objects; ///< by id
    Ramp ramp;                   ///< the one that was read last
    LIST(GlobalUse) uses;
    LIST(OldBytes) undo;
    LIST(uint8_t) saved;
    Arena arena;
};

/** A value of one lane, and its slope. */
typedef struct {
    uint64_t value;
    SlopeId slope;
} Sloped;

/* slopes.c */
/** Wraps the slope to `bits`, and leaves out the axes whose count is 1. */
Slope slope_of(const Forward *forward, SlopeId id, unsigned bits);
SlopeId slope_id(Forward *forward, Slope slope);
SlopeId slope_sum(Forward *forward, SlopeId a, SlopeId b);
bool slope_moves(const Forward *forward, const Slope *slope);
/** Removes an axis from every slope, once an iteration along it is over. */
void slopes_forget(Forward *forward, unsigned axis);
void lower_count(Forward *forward, unsigned axis, uint64_t count);
/** Lowers counts to 1: those along which the slope moves, or those from `first` on. */
void hold_still(Forward *forward, SlopeId id);
void hold_axes(Forward *forward, unsigned first);
/** Lowers counts so that a value stays from `low` to `high` in all the iterations. */
void keep_within(Forward *forward, WideInt value, const Slope *slope, WideInt low, WideInt high);
/** The slope of one lane's result of a computation. `part` says which of its destinations. */
SlopeId slope_of_result(Forward *forward, const PtxInstr *instr, const Sloped *sources,
                        unsigned part);

/* follow.c */
/** Follows Forward::step for the lanes of its strand. */
void follow_instruction(Forward *forward, uint32_t lanes);
/** If that instruction was a call, passes the slopes of its arguments once it has run. */
void follow_arguments(Forward *forward);
/** Reads a value's slope. It may be one that an iteration carries over from the one before. */
SlopeId tag_read(Forward *forward, Carried variable, unsigned first_axis);
uint64_t carried_value(const Carried *variable);
void carried_set(const Carried *variable, uint64_t value, SlopeId slope);
/** An operand of Forward::step, in Forward::lane. */
Sloped operand_read(Forward *forward, PtxOperand operand);
/** Holds its sources from `first` on still. */
void hold_sources(Forward *forward, unsigned first, uint32_t lanes);
/** The slope that an atomic leaves in memory whose slope was `old`. */
SlopeId slope_after_atomic(Forward *forward, SlopeId old);
void follow_shuffle(void *self, const SimShuffle *shuffle);

/* global.c */
/** These two follow one lane's valid access. The second returns the slope of the value read. */
void follow_global_read(Forward *forward, const SimObject *object, Sloped offset, uint32_t size);
SlopeId follow_global_access(Forward *forward, const SimObject *object, Sloped offset);
/** A listener, which also hears of the accesses that are made while nothing is followed. */
void notice_access(void *self, const SimAccess *access);
/** Lowers the axis's count to the iterations that find the same in global memory as this one. If
 * any can be skipped, it does their writes. */
void skip_global_accesses(Forward *forward, unsigned axis);

/** The iterations to skip. The first of `count` has run, and the last will run too. */
static inline uint64_t iterations_to_skip(const Repeat *repeat)
{
    return repeat->count > 2 ? repeat->count - 2 : 0;
}

#endif
