/** @file
 * The simulator's own state. Only files in sim/ include this.
 *
 * A SimDevice runs one Launch at a time. The launch has running Blocks, and a block has Warps.
 * A warp is a set of Strands. A strand is the lanes of a warp that are at the same instruction of
 * the same function call. A branch may split a strand, and strands that reach the same instruction
 * merge again. The lanes that made a call together share a Frame, which holds each register as 32
 * values side by side. A function is a Code, and each of its instructions is a Step.
 */
#ifndef SYNCLAB_SIM_CORE_MACHINE_H
#define SYNCLAB_SIM_CORE_MACHINE_H

#include "sim/events.h"
#include "util/map.h"

/* The address map. The memory spaces do not overlap, so a generic address equals the address in its
 * own space, and `cvta` is a plain move. Each shared variable lies in the middle of its own range
 * of addresses, its window, so that an overrun never reaches another variable. The windows lie
 * below 2^32, since PTX keeps shared addresses in 32 bits. */
#define SHARED_BEGIN UINT64_C(0x10000000)
#define SHARED_WINDOW UINT64_C(0x80000)
#define LOCAL_BEGIN UINT64_C(0xc0000000)
#define LOCAL_END UINT64_C(0xd0000000)
#define SHARED_END UINT64_C(0xb0000000)
#define PARAMETERS_BEGIN UINT64_C(0xe0000000)
#define FUNCTIONS_BEGIN UINT64_C(0xf0000000)
#define POISON_WORD (UINT64_C(0x0101010101010101) * SIM_POISON)
#define ALL_LANES UINT32_MAX
#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { WINDOW_RESERVED, WINDOW_DYNAMIC };
/** Registers are faster where no vector of their lanes lies across two cache lines. */
enum { REGISTER_ALIGN = 64 };
enum { MAX_WARPS = SIM_THREADS_PER_BLOCK / SIM_LANES };

/** The values of SimObject::state, which has one entry for each byte. A value from FIRST_ORIGIN up
 * means that the byte is undefined, and is an index into SimDevice::origins. */
typedef enum { BYTE_UNWRITTEN, BYTE_DEFINED, FIRST_ORIGIN, ORIGIN_LIMIT = 256 } SimByteState;

/** The state that means "defined" in this object. Variables are defined from the start. They use 0,
 * so that their states need no memory until one changes, unless the host shares those. So does an
 * object with SimObject::all_defined. */
static inline uint8_t defined_state(const SimObject *object)
{
    bool starts_unwritten =
        object->space == SIM_SPACE_SHARED || !(object->variable || object->all_defined);
    return starts_unwritten || object->host_visible ? BYTE_DEFINED : 0;
}

/** A host address at which kernels can reach an object. */
typedef struct {
    uint64_t address;
    const SimObject *object;
} HostAlias;

typedef struct Warp Warp;
typedef struct Strand Strand;
typedef struct Step Step;
typedef struct Code Code;
typedef struct Fusion Fusion;
typedef struct Team Team;
typedef struct UndoLog UndoLog;
typedef struct Policy Policy;
typedef struct Forward Forward;

/** Runs an instruction for the `active` lanes. The strand's `pc` is already past it. Returns false
 * if the warp's strands or this one's frame may have changed, after which `strand` must not be
 * used. */
typedef bool StepFunction(Warp *warp, Strand *strand, Step *step, uint32_t active);

/** What a Step knows about its load, store or atomic. */
typedef struct {
    SimOperation operation;
    SimSpace space;
    uint8_t element_size, elements;
    bool is_signed;
    AtomicFunction *in_global, *in_shared;
    struct RecentRegion *recent; ///< a cache, or NULL
} MemoryStep;

/** An instruction, with all that can be decided before it runs. */
struct Step {
    StepFunction *run; ///< NULL for a computation that the interpreter's loop does itself
    AluFunction *alu;
    const Fusion *fusion; ///< a faster way to run this step and those after it, or NULL
    const PtxInstr *instr;
    uint32_t destination, source[3];
    uint8_t source_kind[3];
    bool joins;   ///< paths that a branch has separated can meet here
    bool guarded; ///< it has a predicate, so it may leave some lanes out
    bool jumps_forward;
    uint8_t runs_before_fusing; ///< 0 once it has been fused, or if it cannot be
    bool schedule_dependent;    ///< what it does may depend on when it runs
    bool parts_lanes; ///< lanes that its guard leaves out must first become another strand
    const SimSite *site, *site_context; ///< caches site_resolve(): its result, and the Frame::site
    MemoryStep *memory;
};

/** The undefined bits of a register, and where each lane's came from. */
typedef struct {
    uint64_t bits[SIM_LANES];
    uint8_t origin[SIM_LANES];
} UndefinedRegister;

/** One call of a function by some lanes of a warp. */
typedef struct Frame {
    struct Frame *caller; ///< in a frame that is not in use, the next of FramePool::spare
    Code *code;
    const Step *call;    ///< the call instruction, in the caller
    const SimSite *site; ///< of that call
    uint64_t path;       ///< a hash of the calls that lead here
    uint32_t return_pc, depth;
    uint32_t lanes;       ///< the lanes that are in this call, or in a call that it made
    uint32_t stack_bytes; ///< that this call and its callers take on a real GPU
    uint32_t local_base;
    bool tracks_undefined; ///< if not, every register is defined and the next two are not kept
    uint32_t *undefined;   ///< for each register, the lanes that have undefined bits
    UndefinedRegister *undefined_registers;
    _Alignas(REGISTER_ALIGN) SimReg registers[];
} Frame;

/** A device function that the simulator provides itself, such as `printf`. Runs for one lane. */
typedef void Builtin(Warp *warp, Frame *frame, Step *step, unsigned lane);

typedef struct {
    Frame *spare;   ///< frames to use again
    uint32_t count; ///< of all that a playback has made
} FramePool;

/** A function of a module, as the interpreter runs it. */
struct Code {
    const PtxFunction *function;
    SimModule *module;
    uint32_t index;   ///< in SimDevice::codes
    Code *definition; ///< where its body is: itself, a Code of another module, or NULL
    Step *steps;      ///< made at the first call
    bool *is_predicate;
    const struct LiveSet *live; ///< for each step
    FramePool frames;
};

typedef enum {
    STRAND_READY,
    STRAND_PAUSED,  ///< waits where paths join, so that the other strands can catch up
    STRAND_YIELDED, ///< has run for a long time, so the other strands go first
    STRAND_ASLEEP,  ///< in a loop that waits for memory to change
    STRAND_AT_BARRIER,
    STRAND_AT_COLLECTIVE,
} StrandState;

struct Strand {
    Frame *frame;
    uint32_t pc, lanes;
    uint8_t state, barrier;
    uint32_t location; ///< in a playback, of the last of the user's instructions in this frame
    Step *last_jump;   ///< in this frame, or NULL
};

/** A warp's counters at the time that it last took one loop's backward branch. */
typedef struct {
    const Step *branch;
    uint64_t trail, lap; ///< Spin::trail at that time, and what the iteration added to it
    uint32_t polls, changes, frees, waits, flag_reads;
} LoopVisit;

/** A word that a warp has polled (read atomically or as volatile), and the value that it saw. */
typedef struct {
    const uint8_t *at;
    uint64_t value;
    unsigned size;
} Polled;

/** What spin.c records about a warp, to recognise a loop that only waits. A lap is one iteration.
 */
typedef struct {
    uint64_t trail;          ///< a checksum of the addresses accessed and the values polled
    uint32_t polls, changes; ///< atomic or volatile reads, and writes that changed memory
    uint32_t quiet_laps;     ///< backward branches since `changes` last grew
    uint32_t changes_seen, busy_laps;
    Step *last_lap; ///< the backward branch last taken
    const Code *last_lap_code;
    bool last_lap_polled, last_lap_waited;
    uint64_t laps;
    const Step *last_examined; ///< the branch that loop_is_endless() was last asked about
    uint32_t examined_depth;   ///< of its frame
    const Step *probe;         ///< the branch at which strand_hash() gave `probe_hash`
    uint64_t probe_hash;
    LoopVisit visits[4];
    uint32_t next_visit;
    SimWaiter last_poll;
    SimWaiter last_wait;      ///< the latest poll that the loop may be waiting on
    uint32_t waits;           ///< how many such polls there have been
    uint32_t flag_reads;      ///< polls that the code shows a loop to wait on
    bool was_held;            ///< the policy has held this warp, and lets it pass the next time
    bool last_poll_waits;     ///< the code shows that a loop waits on `last_poll`
    Polled polled[SIM_LANES]; ///< a ring of the latest polls. Keep it last: it is not cleared.
} Spin;

struct Warp {
    SimDevice *device;
    struct Block *block;
    Warp *next; ///< in the queue
    bool queued;
    bool gives_way;        ///< set to end its turn early
    bool sleep_after_step; ///< set by a Policy: the running strand sleeps after this instruction
    unsigned index, strand_count;
    uint32_t born, live; ///< the lanes that it started with, and those that have not exited
    /** Under SimConfig::lanes_stay_apart: for each lane, the lanes that took another path. */
    uint32_t parted[SIM_LANES];
    uint64_t age; ///< instructions since a strand last yielded
    uint8_t *local, *local_state;
    uint32_t local_stride; ///< bytes from one lane's local memory to the next's
    Strand strands[SIM_LANES];
    Spin spin;
};

/** One of a block's numbered barriers. `__syncthreads()` uses number 0. */
typedef struct {
    uint32_t waiting;  ///< threads that wait, if the barrier is for the whole block
    uint32_t expected; ///< the thread count that the barrier was given, or 0
    uint32_t votes, voters;
    uint32_t *arrived; ///< with a thread count: the lanes of each warp that have arrived
} Barrier;

typedef struct Block {
    SimBlock id;
    SimDim index;
    bool running;
    uint64_t serial; ///< its place in the order of starting, from 1
    uint32_t live;   ///< threads that have not exited
    SimParty exited;
    uint8_t *shared, *shared_state;
    uint32_t barriers_used;
    Barrier barriers[SIM_BARRIERS];
    LIST(struct Copy *) copies; ///< unfinished asynchronous copies, oldest first
    Warp warps[];
} Block;

/** Where a shared variable starts in Block::shared during this launch. */
typedef struct {
    const SimObject *object; ///< NULL if the kernel does not use it
    uint32_t base;
} SharedWindow;

struct SimKernel {
    Code *code;
    SimKernelInfo info;
    bool surveyed; ///< kernel_survey() has set the fields below, from all code that it can call
    LIST(const SimObject *) shared;
    const PtxVariable *dynamic_shared;
    bool uses_reserved, can_hand_off;
    const char *library_header;
};

typedef struct {
    const char *path;
    bool is_toolkit, is_library, is_cub;
} SourceFile;

struct SimModule {
    SimDevice *device;
    PtxModule *ptx;
    Code *codes;
    SimKernel *kernels;  ///< for each function
    SimObject **objects; ///< for each variable; NULL while another module has yet to define it
    SimReg *constants;
    SourceFile *files;
    Map functions_by_name, variables_by_name; ///< to an index, plus 1
    bool placed;                              ///< false if loading failed
};

/** An entry in the list of sleeping warps that wait for one word to change. */
typedef struct {
    Warp *warp;
    uint32_t next; ///< a position in Launch::watchers, plus 1
} Watcher;

/** A period in which every warp only waits, and memory does not change. */
typedef struct {
    uint64_t changes, since;     ///< Launch::changes and the instruction count when it began
    uint64_t rounds;             ///< how often all sleeping warps have been woken since
    uint64_t hashed_round, hash; ///< the state of all threads in one of those rounds
} IdlePeriod;

/** What the scheduler remembers from one round of turns to the next. */
typedef struct {
    IdlePeriod idle;
    uint64_t batch;   ///< how many blocks start when no warp can run
    uint64_t wakings; ///< how often all sleeping warps have been woken
    uint64_t before;  ///< the instruction count when this round began
} SchedulerState;

/** The turn in which a playback has stopped. The launch's status is SIM_WAITING meanwhile. */
typedef struct {
    Warp *warp; ///< NULL unless it has stopped
    Strand *strand;
    uint64_t budget, done;
    size_t later_turns; ///< of this round
} PausedTurn;

/** The launch that is running. Memory that it gains must be added to playback/checkpoint.c. */
typedef struct {
    SimLaunchInfo info;
    const Policy *policy;
    SimStatus status;
    SimWork work;
    SharedWindow *windows;
    size_t window_count;
    SimObject *workspace; ///< for the barrier of a cooperative launch
    uint8_t *parameters;  ///< their bytes, and then their states
    SimReg *thread_index; ///< x, y and z for each warp
    LIST(Block *) slots;  ///< by SimBlock::slot. A finished block leaves its slot to the next.
    LIST(uint32_t) spare_slots;
    Warp *first, *last; ///< the queue of warps that can run
    size_t queued;
    LIST(Warp *) overdue;   ///< sleeping warps that a Policy wakes only when no other warp can run
    LIST(Warp *) held;      ///< warps that the policy holds at a poll, or before a swap
    bool overtaken;         ///< the last of `held` has been released, and the others have not
    bool ticket_drawn;      ///< that policy has seen the launch's first ticket
    bool jumps;             ///< the starving policy is waking a warp that must run next
    bool ticket_held;       ///< the last of `held` is held at a ticket, not at a poll
    uint64_t low, high;     ///< the blocks yet to start, as positions in the schedule's order
    uint64_t running, room; ///< how many blocks are running, and how many may
    uint64_t state_bytes;   ///< the memory that frames, blocks and local memory take
    bool from_high;         ///< the next block comes from the high end of the grid
    bool descending;        ///< high warps and lanes go first
    bool wants_block;       ///< start one more block, although some warp can still run
    uint64_t random;
    uint64_t printer;        ///< the thread that called `printf` last, plus 1
    uint64_t finished;       ///< blocks
    int64_t unchecked_pages; ///< how many more may be touched before check_memory()
    uint64_t last_finish;    ///< the count of instructions when a block last finished
    uint64_t changes;        ///< counts changes to memory, and exits of threads
    uint32_t frees;          ///< counts `free` in device code, which may leave a Polled dangling
    bool unsure_sleep;       ///< a sleeping loop may end by itself
    Map watches;             ///< maps a word of memory to the position of its first Watcher, plus 1
    LIST(Watcher) watchers;
    SchedulerState scheduler;
    PausedTurn pause;
    bool is_set_up; ///< and not yet taken down
} Launch;

typedef struct {
    const SimListener *events;
    void *self;
} Subscription;

typedef enum { KEPT_OBJECT, KEPT_DATA, KEPT_STATE, KEPT_FRAME, KEPT_BLOCK, KEPT_SHARED } KeptKind;

typedef struct {
    void *memory;
    size_t sparse_size; ///< 0 unless it is from sparse_alloc()
} KeptMemory;

struct SimDevice {
    SimConfig config;
    char *toolkit;
    LIST(Subscription) listeners;
    LIST(SimModule *) modules;
    LIST(Code *) codes;
    LIST(SimObject *) objects;   ///< by id
    LIST(SimObject *) globals;   ///< by address
    LIST(SimObject *) shared;    ///< by window
    const SimObject *recent[61]; ///< global objects that were accessed lately, by a hash
    LIST(HostAlias) aliases;
    uint64_t next_address;
    Map sites, origins_by_key;
    uint32_t site_count;
    SimOrigin origins[ORIGIN_LIMIT];
    unsigned origin_count, launch_count;
    SimLimits limits;
    uint64_t clock;
    uint64_t time; ///< see sim_time()
    bool schedule_dependent, blocks_have_polled;
    Team *team;    ///< NULL unless this device is a worker: see parallel_launch.c
    UndoLog *undo; ///< likewise
    /* These three are for SimConfig::full_size. */
    Forward *forward;
    uint64_t stored_bytes; ///< about how much memory the objects' stored bytes take
    bool too_scattered;    ///< some object has so many extents that writing it has become slow
    /* These three are for a device that is played back. */
    struct SimPlayback *playback;
    LIST(KeptMemory) kept;
    Map kept_by_key;
    Arena arena;
    Launch launch;
};

/** A worker has done something that depends on the schedule. */
void worker_meets_schedule(SimDevice *worker);

#define EVENT_ID(event) offsetof(SimListener, event)

/** Any event but these few ends a worker's attempt, so that the real device's listeners hear it. */
static inline void before_event(SimDevice *device, size_t id)
{
    bool routine = id == EVENT_ID(block_begin) || id == EVENT_ID(block_end) ||
                   id == EVENT_ID(access) || id == EVENT_ID(barrier) || id == EVENT_ID(warp_sync) ||
                   id == EVENT_ID(constant_read) || id == EVENT_ID(exchange) ||
                   id == EVENT_ID(shuffle) || id == EVENT_ID(vote) || id == EVENT_ID(progress) ||
                   id == EVENT_ID(join);
    if (routine || !device->team)
        return;
    if (id == EVENT_ID(schedule_dependent))
        worker_meets_schedule(device);
    else
        sim_abandon(device, SIM_RUN_IN_ORDER);
}

/** Sends an event to every listener that handles it. */
#define EMIT(device, event, ...)                                                                   \
    for (size_t listener = (before_event(device, EVENT_ID(event)), 0);                             \
         listener < (device)->listeners.count; listener++)                                         \
        if ((device)->listeners.items[listener].events->event)                                     \
    (device)->listeners.items[listener].events->event((device)->listeners.items[listener].self,    \
                                                      __VA_ARGS__)

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline const SimReg *source_register(const Frame *frame, PtxOperand operand)
{
    return operand.kind == PTX_CONSTANT ? &frame->code->module->constants[operand.index]
                                        : &frame->registers[operand.index];
}

/** The lanes for which a predicate holds. */
static inline uint32_t predicate_lanes(const Frame *frame, PtxOperand operand)
{
    return (uint32_t)source_register(frame, operand)->lane[0] ^ (operand.negated ? ALL_LANES : 0);
}

static inline uint64_t lane_value(const Frame *frame, PtxOperand operand, unsigned lane)
{
    return operand.bits == 1 ? predicate_lanes(frame, operand) >> lane & 1
                             : source_register(frame, operand)->lane[lane] & low_bits(operand.bits);
}

static inline uint32_t undefined_lanes(const Frame *frame, PtxOperand operand)
{
    return frame->tracks_undefined && operand.kind == PTX_REGISTER ? frame->undefined[operand.index]
                                                                   : 0;
}

static inline void mark_defined(Frame *frame, PtxOperand operand, uint32_t lanes)
{
    if (frame->tracks_undefined)
        frame->undefined[operand.index] &= ~lanes;
}

/** The instruction that a waiting strand has just begun. */
static inline Step *waiting_step(const Strand *strand)
{
    return &strand->frame->code->steps[strand->pc - 1];
}

/* device.c */
/** Ends the launch, unless it has ended already. `by` may be NULL. */
void fail_launch(SimDevice *device, SimFaultKind kind, const SimThreads *by, const char *detail);

/** Ends the launch if the process is over its memory limit, and sets Launch::unchecked_pages. */
void check_memory(SimDevice *device);

/* objects.c */
SimObject *object_new(SimDevice *device, SimSpace space, uint64_t size);
/** The next free window of shared memory, or NULL. */
SimObject *shared_object_new(SimDevice *device, uint64_t size);
/** Sets SimObject::all_defined and frees the states, if the object is large and that is true. */
void object_drop_states(SimObject *object);
/** Undoes that, before a byte becomes undefined. */
void object_keep_states(SimObject *object);
void objects_free(SimDevice *device);

/* host_memory.c */

/** Call it before looking at the state of a byte that may be unwritten. `object` may be NULL. */
void object_note_host_writes(const SimObject *object, uint64_t offset, uint64_t size);
/** The live alias that holds the address, or NULL. */
const HostAlias *alias_at(const SimDevice *device, uint64_t address);

/* module.c and kernel.c */
void module_free(SimModule *module);
/** The function at an address, or NULL. */
Code *code_at(const SimDevice *device, uint64_t address);
void kernel_survey(SimKernel *kernel);

/* sites.c */
SourceFile source_file_of(SimDevice *device, const char *path);
/** Whether the instruction itself, inlined or not, comes from a header of the toolkit. */
bool is_in_toolkit(const SimModule *module, const PtxInstr *instr);
/** Whether an index in PtxModule::locations is of a line that the user wrote. */
bool is_users_location(const SimModule *module, uint32_t location);
const SimSite *site_resolve(SimDevice *device, const Frame *frame, Step *step);
bool is_users_code(const Code *code);
/** A copy of the site `line` for this one operation of the user's, reached through these calls.
 * With it, the checks tell a flag's accesses apart even if they are written on one line. */
const SimSite *site_of_operation(SimDevice *device, const Frame *frame, const Step *step,
                                 const SimSite *line);

static inline SimThreads threads_at(const Warp *warp, const Frame *frame, Step *step,
                                    uint32_t lanes)
{
    const SimSite *site = step->site && step->site_context == frame->site
                              ? step->site
                              : site_resolve(warp->device, frame, step);
    return (SimThreads){&warp->block->id, warp->index, lanes, site};
}

/* launch.c and parallel_launch.c */
/** Ends the blocks that still run, and frees what the scheduler has allocated. */
void launch_release(SimDevice *device);
/** Goes on from where a playback has stopped. */
void launch_unpause(SimDevice *device);
/** Tries to run the launch on all cores. If it returns false, it has changed nothing. */
bool launch_in_parallel(SimDevice *device);

/* prepare.c */
void code_prepare(SimDevice *device, Code *code);
SimSpace space_of(const PtxMnemonic *mnemonic);

/* interpret.c */
/** Runs at most `budget` instructions, and returns how many. Clears `*can_go_on` if it waits. */
uint64_t warp_run(Warp *warp, uint64_t budget, bool *can_go_on);
/** The same for the rest of Launch::pause. It returns the instructions of the whole turn. */
uint64_t warp_unpause(Launch *launch, bool *can_go_on);
/** Writes the `lanes` of `value` to a register, and leaves its definedness alone. */
void write_lanes(Frame *frame, PtxOperand destination, const SimReg *value, uint32_t lanes);
/** These two write a defined value: one for all `lanes`, or one lane's. */
void write_uniform(Frame *frame, PtxOperand destination, uint64_t value, uint32_t lanes);
void write_lane(Frame *frame, PtxOperand destination, uint64_t value, unsigned lane);
StepFunction run_computation, run_branch, run_table_branch, run_fence, run_nothing, run_trap,
    run_unsupported;

/* strands.c */
/** Moves `lanes`, which are some but not all of the strand's, to a new strand and returns it. */
Strand *strand_split(Warp *warp, Strand *strand, uint32_t lanes);
/** Records that these lanes have synchronised: see Warp::parted. */
void lanes_reunite(Warp *warp, uint32_t lanes);
void strand_remove(Warp *warp, Strand *strand);
/** The strand to run next, or NULL if all wait. */
Strand *strand_pick(Warp *warp);
/** Makes a strand ready at its `pc`, or paused if paths join there. */
void strand_resume(Strand *strand);
/** Lets the warp's other strands run first. */
void strand_yield(Warp *warp, Strand *strand);

/* calls.c */
/** Returns NULL if the stack is full. */
Frame *frame_enter(Warp *warp, Code *code, Frame *caller, uint32_t lanes);
void frame_leave(Frame *frame, uint32_t lanes);
/** Takes a strand out of all its frames and its warp. */
void strand_unwind(Warp *warp, Strand *strand);
void frames_free(Code *code);
StepFunction run_call, run_return, run_exit, run_frame_address;

/* division.c */
/** Whether it is an integer division or remainder whose divisor might be zero. */
bool may_divide_by_zero(const SimModule *module, const PtxInstr *instr);
StepFunction run_division;

/* builtins.c */
/** The runtime's own device function of that name, if `call` suits it, or NULL. */
Builtin *builtin_for(const char *name, const PtxInstr *call);

/* specials.c */
StepFunction run_special, run_activemask, run_space_test;

/* access.c */
StepFunction run_memory, run_memory_avx2, run_parameter;

/* members.c */
StepFunction run_subscript;

/* asynchronous.c */
StepFunction run_copy, run_copy_group, run_copy_arrival, run_arrival;
AtomicFunction mbarrier_arrive;
void copies_free(Block *block);
size_t copy_size(void);

/* collective.c */
StepFunction run_collective;
/** Completes each collective whose lanes have all come. Call it after lanes exit. */
void collectives_retry(Warp *warp);
/** For a warp with nothing to run: reports and ends a collective that can never complete. */
bool collectives_force(Warp *warp);

/* barrier.c */
StepFunction run_barrier;
/** Opens each barrier that exited threads were holding up. */
void barriers_retry(Block *block);

/* spin.c */
/** These two record an atomic or volatile read, and a write that changed memory. `data` is the
 * start of the object. */
void spin_note_poll(Warp *warp, const SimAccess *access, const uint8_t *data);
void spin_note_change(Warp *warp, const SimAccess *access, const uint8_t *data);
/** A compare-and-swap, before which the policy may put the strand to sleep. */
StepFunction run_swap;
/** Called after a backward branch. Returns false if the strand now sleeps or yields. */
bool spin_lap(Warp *warp, Strand *strand, Step *branch);
/** Wakes the warp's sleeping strands, and returns whether it had any. */
bool spin_wake(Warp *warp);
void spin_wake_overdue(Launch *launch);
void spin_forget_watches(Launch *launch);
/** A hash of the strand's position, registers and local memory. */
uint64_t strand_hash(const Warp *warp, const Strand *strand);

/* endless.c */
/** Whether the strand, which has just taken `branch`, is sure to go on taking it for ever. */
bool loop_is_endless(Warp *warp, const Strand *strand, const Step *branch);

/* blocks.c */
void block_start(SimDevice *device, uint64_t number);
void block_finish(SimDevice *device, Block *block);
/** Ends a block where it is. The caller takes its warps out of the queue. */
void block_drop(SimDevice *device, Block *block);
void blocks_free(SimDevice *device);

/* forward/repeats.c. Call these only if the device has a Forward. */
Forward *forward_create(SimDevice *device);
void forward_begin_launch(SimDevice *device);
void forward_end_launch(SimDevice *device);
/** Called when a block is about to start. It may skip some blocks. */
void forward_before_block(SimDevice *device);
/** Called after a backward branch. It may skip some iterations. Returns true if forward_follow()
 * must see the next instruction. */
bool forward_lap(Warp *warp, const Strand *strand, const Step *branch);
/** Called before a strand runs. If it returns true, the strand must run only one instruction. */
bool forward_follow(Warp *warp, const Strand *strand);
/** Called after each turn. Cuts the launch short if it has taken too much time or memory. */
void forward_check_work(SimDevice *device);

/* playback/. Call these only if the device is played back. */
/** Zeroed memory that is never freed by itself. The same kind and numbers give the same address
 * each time, so the pointers in a checkpoint stay good. */
void *kept_memory(SimDevice *device, KeptKind kind, uint64_t first, uint64_t second, size_t size);
/** Called before each instruction. Returns false to stop there. */
bool playback_may_run(Warp *warp, Strand *strand);

/* scheduler.c and stall.c */
/** Adds a warp to the queue of those that can run, unless it is there already. */
void schedule_warp(Warp *warp);
bool block_has_started(const SimDevice *device, uint64_t number);
/** Runs the launch until it finishes, fails or is suspended. The second goes on after that. */
void schedule_launch(SimDevice *device);
void schedule_rest(SimDevice *device);
/** The same, from the middle of Launch::pause. */
void schedule_unpause(SimDevice *device);
/** Completes `stall` with who waits where, and tells the listeners. */
void report_stall(SimDevice *device, SimStall stall);

#endif
