/** @file
 * What the simulator tells its listeners. It reports what happened and judges nothing.
 * An event is about the active lanes of one warp, so a listener pays once for 32 threads.
 */
#ifndef SYNCLAB_SIM_EVENTS_H
#define SYNCLAB_SIM_EVENTS_H

#include "ptx/program.h"
#include "sim/alu/alu.h"
#include "sim/device.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name being declared
/** Runs the statement after it for each set bit of `mask`, lowest first. */
#define FOR_LANES(lane, mask)                                                                      \
    for (uint32_t lane##_left = (mask), lane;                                                      \
         lane##_left && (lane = sim_first_lane(lane##_left), true);                                \
         lane##_left &= lane##_left - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline unsigned sim_first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline unsigned sim_count_lanes(uint32_t lanes)
{
    return lanes == UINT32_MAX ? SIM_LANES : (unsigned)__builtin_popcount(lanes);
}

/** Removes and returns the lane whose turn is next. */
static inline unsigned sim_take_lane(uint32_t *lanes, bool descending)
{
    unsigned lane = descending ? 31 - (unsigned)__builtin_clz(*lanes) : sim_first_lane(*lanes);
    *lanes &= ~(1U << lane);
    return lane;
}

/** The innermost line of the user's own code on a call stack. Sites last as long as the device.
 * In a `-G` build, each atomic or volatile operation on a line has a site of its own. */
typedef struct SimSite {
    const char *file;
    unsigned line;
    uint32_t id;                  ///< counts from 0
    const struct SimSite *caller; ///< the user's line that called this one, or NULL
    bool is_user;    ///< false if the whole stack is the toolkit's, and this its innermost line
    bool in_library; ///< the line has called into CUB, Thrust or cooperative groups
} SimSite;

typedef struct {
    uint32_t slot;   ///< small, and reused once the block ends: an index for a listener's state
    uint64_t number; ///< x runs fastest
} SimBlock;

typedef struct {
    const SimBlock *block;
    unsigned warp;
    uint32_t lanes;
    const SimSite *site;
} SimThreads;

typedef struct {
    SimLaunch launch;
    const PtxFunction *function;
    unsigned number; ///< counts from 1
    uint32_t threads, warps;
    uint64_t blocks, resident;  ///< in the grid, and how many fit at once
    uint32_t shared_bytes;      ///< of a block, as SimAccess::base counts them
    bool can_hand_off;          ///< has fences, acquires, releases or barriers for part of a block
    bool unoptimised;           ///< built with `-G`
    const char *library_header; ///< the first CUB or Thrust header whose code it holds, or NULL
} SimLaunchInfo;

typedef enum { SIM_READ, SIM_WRITE, SIM_UPDATE } SimAccessKind;
typedef enum { SIM_PLAIN, SIM_VOLATILE, SIM_ATOMIC } SimStrength;
typedef enum { SIM_SCOPE_BLOCK, SIM_SCOPE_DEVICE } SimScope;

/** What an instruction does to memory, whoever runs it. */
typedef struct {
    SimAccessKind kind;
    SimStrength strength;
    SimScope scope;
    uint32_t size; ///< a power of two, to which the address is aligned
    bool acquires, releases;
    bool observes; ///< the thread gets the old value: true of all reads and updates but `red`
    /** A plain read that the source may not make: see SimConfig::excuses_early_reads. */
    bool excused;
    bool exchanges, compares; ///< an update by `exch`, or by `cas`
    bool arrives;             ///< an update that is an arrival at an mbarrier
    bool first_guess;         ///< a read that only gives a compare-and-swap loop its first guess
    bool non_coherent; ///< `ld.global.nc`, which nothing orders with a write of the same launch
    bool asynchronous; ///< the read or the write of an asynchronous copy
} SimOperation;

/** A valid access to one object in global or shared memory, which has just been made. */
typedef struct {
    SimThreads by;
    const SimOperation *operation;
    const SimObject *object;
    const uint64_t *offsets; ///< in the object, for each lane
    uint32_t base;           ///< where a shared object starts in its block's memory
    uint32_t changed;        ///< the lanes that left a new value
    bool descending;         ///< the highest lane went first
    bool used, polls;        ///< the program looks at the value, and a loop waits on it
    bool waits, decides;     ///< as in PtxInstr
    bool ends_copy; ///< the write of an asynchronous copy, told once more as it is waited for
    bool awaited;   ///< that copy ends at its own thread's wait, and not with an mbarrier's phase
    PtxType type;   ///< of each element
    /** The object's bytes as they are now, and a state for each, which is `defined` or not. */
    const uint8_t *data, *state;
    uint8_t defined;
    const uint64_t *before; ///< what each lane's update saw, or NULL
    /** The `extern __shared__` array through which it is made, if its module has several. */
    const PtxVariable *alias;
} SimAccess;

/** An instruction that is about to run. Its `lanes` include those that its guard leaves out. */
typedef struct {
    SimThreads by;
    const PtxInstr *instr;
    uint64_t round; ///< of the lockstep schedule, from 1; 0 under the others
    bool chooses;   ///< a branch, return or exit that depends on a value
    bool diverges;  ///< its lanes go different ways
} SimInstruction;

/** The values of a shuffle or `redux`, for each lane. */
typedef struct {
    SimThreads by;
    bool reduces; ///< every lane is a source
    uint8_t sources[SIM_LANES];
    uint32_t offered[SIM_LANES], received[SIM_LANES];
} SimShuffle;

typedef struct {
    SimThreads by;
    SimScope scope;
    bool acquires, releases;
} SimFence;

/** Some bytes of an object, or of a thread's local memory. */
typedef struct {
    const SimObject *object; ///< NULL for local memory, and for an address near nothing
    const PtxField *local;   ///< the local variable, if it is known
    int64_t offset;          ///< from the start of either; otherwise the address
    uint32_t size;
    SimSpace space; ///< SIM_SPACE_GENERIC if it is in none
    bool written;
} SimPlace;

/** The kernel's pointer parameter that is nearest before a place in its object, or else nearest
 * after it, or NULL. `*start` gets the offset that it points to. Of two equal pointers, a write
 * gets the one that is not `const`, and a read the first. */
const PtxField *sim_parameter_into(const SimLaunchInfo *launch, SimPlace place, int64_t *start);

typedef enum {
    SIM_BAD_OUTSIDE,
    SIM_BAD_FREED,
    SIM_BAD_MISALIGNED,
    SIM_BAD_POINTER,      ///< null, or the host's
    SIM_BAD_SPACE,        ///< the instruction cannot be used on that kind of memory
    SIM_BAD_OTHER_THREAD, ///< a pointer to another thread's local variable
    SIM_BAD_RETURNED,     ///< a pointer to a local variable of a function that has returned
} SimBadReason;

typedef struct {
    SimThreads by; ///< one lane
    SimAccessKind kind;
    SimBadReason reason;
    SimPlace place;
} SimBadAccess;

/** A subscript leaves an array that is a member of a struct, but stays inside the object. */
typedef struct {
    SimThreads by; ///< one lane
    SimPlace array;
    int64_t distance; ///< of the element from the array's start, in bytes
    uint32_t element_size;
    /** The array starts its struct, so the same code may be going over the whole struct through a
     * cast, as in `((int *)&tally)[i] = 0`. */
    bool may_be_cast;
    bool ends_members; ///< such a loop might well end at this element
} SimMemberOverrun;

typedef enum {
    SIM_FROM_MEMORY,
    SIM_FROM_REGISTER,
    SIM_FROM_SHUFFLE,
    SIM_FROM_DIVISION
} SimOriginKind;

/** The first read, by one instruction, that gave an undefined value. */
typedef struct {
    SimOriginKind kind;
    const SimSite *site;
    unsigned launch;
    uint64_t block;
    unsigned thread;
    unsigned source_lane;  ///< of a shuffle
    SimPlace place;        ///< of a read from memory
    bool may_be_spare;     ///< it may be an unused part of a struct
    bool copying;          ///< the block had asynchronous copies that it had not waited for
    bool signal;           ///< the read was atomic or volatile
    const PtxInstr *instr; ///< that made the read, if it was from memory
    const PtxFunction *returned_from; ///< the user's function that ended with no value to return
} SimOrigin;

typedef enum { SIM_USE_BRANCH, SIM_USE_ADDRESS, SIM_USE_RESULT, SIM_USE_PRINT } SimUse;

typedef struct {
    const SimOrigin *origin;
    SimUse use;
    const SimThreads *by; ///< NULL where the host reads a result
    SimPlace result;      ///< with SIM_USE_RESULT, the first byte that holds the value
} SimUndefinedUse;

/** Threads that wait at one instruction, reached through the same calls. */
typedef struct {
    const SimSite *site;
    unsigned count, first_thread;
    bool aligned; ///< `__syncthreads()`, which all must reach together, unlike `barrier.sync`
} SimParty;

/** Every live thread of a block has reached a barrier. */
typedef struct {
    const SimBlock *block;
    const SimParty *parties;
    unsigned party_count;
    SimParty exited; ///< at the last line that the first of them ran
} SimBarrier;

typedef enum {
    SIM_MASK_LACKS_CALLER,
    SIM_MASK_DIFFERS, ///< a lane that it names came with another mask or another operation
    SIM_MASK_ABSENT,  ///< a lane that it names waits at a barrier
} SimMaskFault;

typedef struct {
    SimMaskFault fault;
    SimThreads by, other; ///< one lane each; `other` is unset for SIM_MASK_LACKS_CALLER
    uint32_t mask, other_mask;
} SimBadMask;

typedef enum { SIM_OPERAND_ZERO_DIVISOR, SIM_OPERAND_SHUFFLE_WIDTH } SimOperandFault;

/** An operand for which CUDA defines no result. The launch goes on, as it does on a GPU. */
typedef struct {
    SimThreads by;
    SimOperandFault fault;
    int32_t value;
} SimBadOperand;

typedef struct {
    SimThreads by;
    bool at_barrier;
    bool polls; ///< it rereads `place`
    SimPlace place;
} SimWaiter;

/** No block is going to finish. */
typedef struct {
    bool by_step_limit;       ///< otherwise the running blocks provably wait for ever
    const SimWaiter *waiters; ///< one for each line, from the block that started last
    unsigned waiter_count;
    uint64_t running, unstarted, next_block;
    bool goes_on; ///< the simulator now starts more blocks than fit, to see the rest of the run
} SimStall;

typedef enum {
    SIM_FAULT_ASSERT,
    SIM_FAULT_TRAP,
    SIM_FAULT_STACK,       ///< more than any GPU gives a thread
    SIM_FAULT_STACK_LIMIT, ///< more than SimLimits::stack_bytes
    SIM_FAULT_CALL,        ///< through a pointer to no function, or to one of another type
    SIM_FAULT_FREE,
    SIM_FAULT_WRAPS,     ///< a loop's 32-bit counter wraps around again and again
    SIM_FAULT_ENDLESS,   ///< a loop whose branches are proved to go the same way for ever
    SIM_FAULT_TOO_LARGE, ///< a grid that would take far too long to simulate
    SIM_FAULT_UNSUPPORTED,
    SIM_FAULT_MEMORY_LIMIT,
} SimFaultKind;

/** Something that ends the launch. */
typedef struct {
    SimFaultKind kind;
    const SimThreads *by; ///< or NULL
    const char *detail;   ///< the assertion, or the name of what is unsupported
} SimFault;

/** A 32-bit value that grows from block to block, or in a loop, is about to wrap around. */
typedef struct {
    SimThreads by; ///< the first thread to use the wrapped value
    bool is_signed, in_loop;
} SimOverflow;

typedef struct {
    uint64_t instructions, rounds;
} SimWork;

/** Any of these may be NULL. A launch that is cut short still ends each block that it began. */
typedef struct {
    void (*launch_begin)(void *self, const SimLaunchInfo *launch);
    void (*launch_end)(void *self, const SimWork *work);
    void (*block_begin)(void *self, const SimBlock *block);
    void (*block_end)(void *self, const SimBlock *block);
    /** Only with SimConfig::profiles. */
    void (*instruction)(void *self, const SimInstruction *instruction);
    void (*access)(void *self, const SimAccess *access);
    /** No kernel can write constant memory, so most checks need not hear of these. */
    void (*constant_read)(void *self, const SimAccess *access);
    void (*object_freed)(void *self, const SimObject *object);
    void (*barrier)(void *self, const SimBarrier *barrier);
    /** A barrier with a thread count. All arrive; then those that wait leave; then it is reset. */
    void (*partial_arrive)(void *self, const SimThreads *threads, unsigned barrier);
    void (*partial_leave)(void *self, const SimThreads *threads, unsigned barrier);
    void (*partial_reset)(void *self, const SimBlock *block, unsigned barrier);
    /** `whole` if every lane of the warp that has ever run took part. */
    void (*warp_sync)(void *self, const SimThreads *threads, bool whole);
    void (*exchange)(void *self, const SimThreads *threads); ///< a shuffle or `redux`
    void (*shuffle)(void *self, const SimShuffle *shuffle);  ///< the same, with its values
    void (*vote)(void *self, const SimThreads *threads);     ///< a vote or a match
    /** `__activemask()` has left lanes out, under SimConfig::lanes_stay_apart. */
    void (*partial_mask)(void *self, const SimThreads *threads);
    void (*fence)(void *self, const SimFence *fence);
    /** One thread's `printf` of so many bytes, just before SimConfig::print gets them. */
    void (*print)(void *self, const SimThreads *by, size_t length);
    void (*bad_access)(void *self, const SimBadAccess *access);
    void (*member_overrun)(void *self, const SimMemberOverrun *overrun);
    void (*bad_mask)(void *self, const SimBadMask *mask);
    void (*bad_operand)(void *self, const SimBadOperand *operand);
    void (*undefined_origin)(void *self,
                             const SimOrigin *origin); ///< it lasts as long as the device
    void (*undefined_use)(void *self, const SimUndefinedUse *use);
    /** Only with SimConfig::full_size. */
    void (*overflow)(void *self, const SimOverflow *overflow);
    void (*stall)(void *self, const SimStall *stall);
    void (*fault)(void *self, const SimFault *fault);
    /** Every few milliseconds of a launch. The count goes back if the launch starts again. */
    void (*progress)(void *self, uint64_t blocks_done);
    /** The first call of sim_mark_schedule_dependent(), which may come between launches. */
    void (*schedule_dependent)(void *self, const SimDevice *device);

    /** A large launch is first tried on all cores, each with a worker: a copy of the device that
     * shares its memory. Between `launch_begin` and `launch_end`, this is called once for each
     * worker. It may call sim_listen() on the worker, to hear that worker's blocks, accesses,
     * barriers and collectives on the worker's own thread. Nothing else can happen in an attempt
     * that is kept, and its only atomics are those whose results are not used. Return false to have
     * the launch run in order instead. A listener that hears any of those events and has no `fork`
     * does the same. */
    bool (*fork)(void *self, SimDevice *worker);
    /** A worker's last event, on the first thread. Unless `kept`, forget what the worker did. */
    void (*join)(void *self, bool kept);
} SimListener;

/** Listeners hear each event in the order that they were added. */
void sim_listen(SimDevice *device, const SimListener *listener, void *self);

/** A `fork` for a listener that needs nothing from a launch that has no fault. */
bool sim_fork_nothing(void *self, SimDevice *worker);

typedef enum {
    SIM_RUN_IN_ORDER,
    SIM_TRY_ON_ONE_CORE, ///< with one worker, which follows the schedule
    SIM_TRY_AGAIN, ///< in the same way. A listener must stop asking for this after a few times.
} SimRetry;

/** For a worker's listener: ends the attempt, undoes its writes, and starts the launch again. */
void sim_abandon(SimDevice *worker, SimRetry retry);
/** The first worker runs block 0 before the others start. If its listener calls this during such a
 * block, it runs the next block in the same way. */
void sim_hold_other_workers(SimDevice *worker);

#endif
