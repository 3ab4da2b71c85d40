/** @file
 * The simulated GPU as the runtime sees it: modules, memory and launches. A launch runs inside
 * sim_launch(). A device keeps no global state, so each thread may have its own.
 */
#ifndef SYNCLAB_SIM_DEVICE_H
#define SYNCLAB_SIM_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** An H100's limits. */
enum {
    SIM_SM_COUNT = 132,
    SIM_BLOCKS_PER_SM = 32,
    SIM_THREADS_PER_SM = 2048,
    SIM_THREADS_PER_BLOCK = 1024,
    SIM_REGISTERS_PER_SM = 65536,
    SIM_BARRIERS = 16, ///< of a block
    SIM_SHARED_PER_SM = 228 * 1024,
    SIM_SHARED_RESERVED = 1024, ///< what each block takes of that besides its own
    SIM_SHARED_DEFAULT = 48 * 1024,
    SIM_SHARED_OPT_IN = 227 * 1024,
};

/** Device pointers lie in this range, where a Linux process maps nothing by itself. */
#define SIM_GLOBAL_BEGIN UINT64_C(0x200000000000)
#define SIM_GLOBAL_END UINT64_C(0x500000000000)

/** Each byte that was never written reads as this. */
enum { SIM_POISON = 0xcd };

/** The state of a byte, as the host process keeps it. Any other value is unwritten too. */
enum { SIM_UNWRITTEN, SIM_WRITTEN };

/** The host's unwritten bytes hold SIM_POISON. One that does not was written by code that nothing
 * watches, such as scanf. So were the rest of its aligned 8 bytes, which may be SIM_POISON by
 * chance. This marks all such bytes as written, in each 8 that the range reaches into. */
static inline void sim_note_unseen_writes(const uint8_t *data, uint8_t *states, uint64_t size)
{
    const uint64_t written = UINT64_C(0x0101010101010101) * SIM_WRITTEN;
    const uint64_t poison = UINT64_C(0x0101010101010101) * SIM_POISON;
    const uint8_t *end = data + size;
    states -= (uintptr_t)data % 8;
    for (data -= (uintptr_t)data % 8; data < end; data += 8, states += 8) {
        if (__builtin_memcmp(states, &written, 8) == 0 || __builtin_memcmp(data, &poison, 8) == 0)
            continue;
        bool changed = false;
        for (int i = 0; i < 8; i++)
            changed = changed || (states[i] != SIM_WRITTEN && data[i] != SIM_POISON);
        if (changed)
            __builtin_memcpy(states, &written, 8);
    }
}

typedef enum {
    SIM_ASCENDING,  ///< low blocks, warps and lanes first, each as far as it can go
    SIM_DESCENDING, ///< the same from the high end
    SIM_RANDOM,     ///< a few blocks at a time in shuffled order, with short random turns
    SIM_LOCKSTEP,   ///< all blocks that fit, each warp running one instruction a round
    /** Ascending, but each warp is held at its first poll until all blocks that fit have got that
     * far. Then the last goes on alone, so it finds none of the others' work finished. */
    SIM_OVERTAKING,
    /** Ascending, but one warp of block 0 runs each compare-and-swap only after another warp's has
     * changed a word, or when nothing else can run. So its loop fails as often as it can. */
    SIM_STARVING,
} SimOrder;

typedef struct {
    SimOrder order;
    uint64_t seed; ///< for SIM_RANDOM
} SimSchedule;

/** The schedules in the order that a verdict uses them: the four kinds, then more random ones. */
SimSchedule sim_schedule(unsigned index);
const char *sim_order_name(SimOrder order);

#define SIM_DEFAULT_STEPS UINT64_C(1000000000)
#define SIM_DEFAULT_PARALLEL_THREADS UINT64_C(16384)
#define SIM_DEFAULT_MEMORY (UINT64_C(4) << 30)

/** A zero field takes its default. */
typedef struct {
    SimSchedule schedule;
    unsigned sm_count;      ///< SIM_SM_COUNT by default
    unsigned blocks_per_sm; ///< SIM_BLOCKS_PER_SM by default; threads and shared memory count too
    uint64_t step_limit;    ///< warp instructions that may pass with no block finishing
    uint64_t memory_limit;  ///< bytes that this process may keep resident
    uint64_t parallel_threads; ///< a launch with this many is first tried on all cores
    bool profiles;             ///< tell listeners of every instruction, which is slower
    /** An optimiser may read a fixed place in a variable ahead of the test that guards the read,
     * and drop the value. This keeps all such reads out of races, which a `-G` run must then look
     * for. */
    bool excuses_early_reads;
    /** `__activemask()` names only lanes that have kept to one path since they last synchronised,
     * as on a GPU that does not bring them back together after a branch. */
    bool lanes_stay_apart;
    /** For inputs of billions of values, which are long runs of equal ones. Memory is made on
     * demand, and blocks and loop iterations that are proved to do the same as those before are
     * skipped: see sim/forward/forward.h. Results are exact, but listeners hear only of what really
     * runs, and no memory counts as unwritten. The order must be SIM_ASCENDING or SIM_OVERTAKING.
     */
    bool full_size;
    /** If set, it gets all that the device is asked to do: see sim/playback.h. */
    struct SimRecording *recording;
    bool debugged;       ///< the run is recorded or played back. Launches then use one core.
    const char *toolkit; ///< the CUDA Toolkit's include folder, whose files are not the user's
    /** Receives what kernels print. */
    void (*print)(void *context, const char *text, size_t length);
    void *print_context;
} SimConfig;

typedef struct SimDevice SimDevice;
typedef struct SimModule SimModule;
typedef struct SimKernel SimKernel;

SimDevice *sim_create(const SimConfig *config);
void sim_destroy(SimDevice *device);
/** The configuration with its defaults filled in. */
const SimConfig *sim_config(const SimDevice *device);
/** How many warp instructions the device has run. It stays 0 unless SimConfig::debugged. */
uint64_t sim_time(const SimDevice *device);
/** True once the process holds more than SimConfig::memory_limit. */
bool sim_over_memory_limit(const SimDevice *device);

/** Says that another schedule might have changed what this run does, even if no check finds
 * anything. Whatever makes a choice that a GPU could make otherwise must call this, and so must a
 * check that leaves something out. A run that never calls it, and has no race, stands for all
 * schedules. */
void sim_mark_schedule_dependent(SimDevice *device);
bool sim_is_schedule_dependent(const SimDevice *device);
/** Whether the user's code has polled global memory in a launch of several blocks. If it has not,
 * SIM_OVERTAKING has nothing to show. */
bool sim_blocks_have_polled(const SimDevice *device);

typedef enum {
    SIM_SPACE_GLOBAL,
    SIM_SPACE_SHARED,
    SIM_SPACE_LOCAL,
    SIM_SPACE_CONST,
    SIM_SPACE_PARAM,
    SIM_SPACE_GENERIC, ///< of an instruction that names no space
} SimSpace;

enum { SIM_MAX_AXES = 4 };

/** One allocation or variable. Objects lie far apart, so an overrun never lands in another. */
typedef struct SimObject {
    uint64_t address, size;
    uint32_t id; ///< counts from 0 on each device
    SimSpace space;
    bool freed;
    bool is_internal;  ///< the toolkit's own scratch, which no program can name
    bool from_kernel;  ///< made by `malloc` in device code
    bool all_defined;  ///< every byte is known to be defined, so `state` need not be looked at
    bool host_visible; ///< managed or pinned: the host shares `data` and `state`
    const char *name;  ///< for reports, where no kernel parameter names it. Not owned; may be NULL.
    const struct PtxVariable *variable; ///< NULL for an allocation
    uint8_t *data;                      ///< go through sim_read() and sim_write()
    struct Contents *contents;          ///< under SimConfig::full_size; otherwise NULL
    uint8_t *state;                     ///< a SimByteState for each byte
    struct SimRecording *recording;     ///< as in SimConfig
    /** For reports on an array of several dimensions: the bytes from one index to the next along
     * each, and then zeroes. */
    uint64_t strides[SIM_MAX_AXES];
    uint32_t element_size; ///< for reports on a lab's array; otherwise 0
} SimObject;

/** Unwritten global memory, page-aligned, or NULL if there is no room. The device owns it. */
SimObject *sim_allocate(SimDevice *device, uint64_t size);
/** Moves a new object's bytes and their states into two zeroed runs of whole pages, which the host
 * shares and the caller keeps until sim_free(). The host fills an allocation with SIM_POISON. */
void sim_share(SimObject *object, uint8_t *data, uint8_t *states);
/** Lets kernels reach the object at a host address too, as they can registered memory. The address
 * must be a multiple of 16. */
void sim_alias(SimDevice *device, const SimObject *object, uint64_t address);
/** Releases the memory. The SimObject stays, so that later uses can be named. */
void sim_free(SimDevice *device, SimObject *object);
/** The object, freed or not, that holds `address` or is nearest. NULL outside the device range. */
SimObject *sim_object_near(const SimDevice *device, uint64_t address);

/* The range of each of these must lie inside a live object. */
/** Only a hint, which makes a large write that comes in pieces faster. */
void sim_will_write(const SimObject *object, uint64_t offset, uint64_t size);
void sim_write(SimObject *object, uint64_t offset, const void *bytes, uint64_t size);
void sim_fill(SimObject *object, uint64_t offset, uint8_t byte, uint64_t size);
void sim_copy(SimObject *to, uint64_t to_offset, const SimObject *from, uint64_t from_offset,
              uint64_t size);
/** Reads a result. Listeners hear of any part that was computed from undefined values. */
void sim_read(SimDevice *device, const SimObject *object, uint64_t offset, void *bytes,
              uint64_t size);
/** The offset of the first byte in the range that nothing has written, or UINT64_MAX. */
uint64_t sim_first_unwritten(const SimObject *object, uint64_t offset, uint64_t size);
/** Gives SIM_WRITTEN or SIM_UNWRITTEN for each byte, unless all are written: then returns false. */
bool sim_get_states(const SimObject *object, uint64_t offset, uint8_t *states, uint64_t size);
/** Follows sim_write() of bytes that have such states, and makes the unwritten ones so again. */
void sim_set_states(SimObject *object, uint64_t offset, const uint8_t *states, uint64_t size);

/* These three are only for SimConfig::full_size. */
/** Fills a range with copies of `period` bytes. */
void sim_fill_pattern(SimObject *object, uint64_t offset, uint64_t size, const void *pattern,
                      uint64_t period);
/** For how many of the range's bytes its first `period` bytes repeat. */
uint64_t sim_repeating(const SimObject *object, uint64_t offset, uint64_t size, uint64_t period);

/** Under SIM_OVERTAKING, only so many blocks at the grid's end get past their first poll. The first
 * of them looks all the way back, and publishes the largest prefix that another block reads. */
enum { SIM_OVERTAKERS = 2 };

typedef enum {
    SIM_RAN_ALL,
    /** Each block that polled was stopped there for good, but for the last SIM_OVERTAKERS. Later
     * launches ran no blocks. */
    SIM_RAN_LAST,
    /** Too little of a launch could be skipped, but its last block ran, and needed no other block.
     * Later launches ran no blocks. */
    SIM_RAN_LAST_ALONE,
    /** Too little could be skipped. The launch ended as SIM_CANNOT_RUN, with no event to say so. */
    SIM_RAN_PART,
} SimCoverage;

SimCoverage sim_coverage(const SimDevice *device);

/** Decodes PTX, which is not trusted. On failure returns NULL and a message to free in `error`.
 * Functions and variables that a module only declares are found in the others at launch. */
SimModule *sim_load(SimDevice *device, const char *ptx, size_t length, char **error);
/** See ptx_apply_real_build(). Call it before any other use of the module. */
void sim_load_real_build(SimModule *module, const char *report, const char *ptx);
/** Both take the PTX name, and return NULL if the module has no such thing. */
SimKernel *sim_find_kernel(SimModule *module, const char *name);
SimObject *sim_find_variable(SimModule *module, const char *name);

/** The bytes of a module's global variables, without those that the compiler or the toolkit add. */
uint64_t sim_variable_bytes(const SimModule *module);
/** Gives every variable its first value again. */
void sim_reset_variables(SimDevice *device);

/** The memory that device code gets for `malloc` and for recursion. */
typedef struct {
    uint64_t heap_bytes, heap_used;
    uint32_t stack_bytes; ///< for each thread
    bool heap_ran_out;    ///< a `malloc` has returned NULL
} SimLimits;

#define SIM_DEFAULT_LIMITS ((SimLimits){.heap_bytes = 8 << 20, .stack_bytes = 1024})

SimLimits sim_limits(const SimDevice *device);
void sim_set_limits(SimDevice *device, SimLimits limits);

typedef struct {
    uint32_t offset, size;
} SimParameter;

typedef struct {
    const char *name; ///< as the source spells it
    const SimParameter *parameters;
    uint32_t parameter_count, parameter_bytes;
    uint32_t shared_bytes; ///< static
    uint32_t local_bytes;  ///< the stack that each thread needs on a GPU, recursion apart
    uint32_t registers;    ///< for each thread on a GPU
    uint32_t launch_bound; ///< from `__launch_bounds__`, or SIM_THREADS_PER_BLOCK
    uint32_t max_threads;  ///< the largest block that the bound and the registers allow
    unsigned arch;         ///< 80 for compute_80
    bool has_aliases;      ///< it can reach more than one `extern __shared__` array
    bool uses_heap;        ///< it can reach `malloc` or `free`
} SimKernelInfo;

const SimKernelInfo *sim_kernel_info(SimKernel *kernel);
/** Occupancy: how many such blocks one multiprocessor holds. */
unsigned sim_blocks_per_sm(SimKernel *kernel, unsigned threads, uint64_t dynamic_shared);

typedef struct {
    uint32_t x, y, z;
} SimDim;

/** The caller has checked the dimensions and the shared size against the limits above. */
typedef struct {
    SimKernel *kernel;
    SimDim grid, block;
    uint32_t dynamic_shared;
    bool cooperative;
    const void *parameters; ///< SimKernelInfo::parameter_bytes of them
    bool may_wait;          ///< something outside the launch may write to global memory as it runs
} SimLaunch;

/** Why a launch ended. Listeners have heard the details of every case but SIM_FINISHED. */
typedef enum {
    SIM_FINISHED,
    SIM_ILLEGAL_ADDRESS, ///< these four are a GPU's sticky errors: the program may go on
    SIM_MISALIGNED,
    SIM_ASSERTED,
    SIM_TRAPPED,
    SIM_HUNG,       ///< after these two the run is over
    SIM_CANNOT_RUN, ///< something unsupported, or the memory limit
    SIM_WAITING,    ///< it has not ended: see sim_resume()
} SimStatus;

SimStatus sim_launch(SimDevice *device, const SimLaunch *request);

/* With SimLaunch::may_wait, a launch that is stuck polling global memory is suspended, and
 * listeners hear nothing. Until it ends, memory may be allocated, read and written, but not freed,
 * and no other launch may start. */

/** Goes on with the suspended launch. Without `may_wait`, being stuck is a deadlock. */
SimStatus sim_resume(SimDevice *device, bool may_wait);
/** Ends the suspended launch where it is. */
void sim_withdraw(SimDevice *device);
/** Where a thread of the running or suspended launch polls global memory, or NULL if none does. */
const struct SimSite *sim_polling_site(const SimDevice *device, bool host_visible_only);
/** For SimConfig::print to call: ends the launch with SIM_CANNOT_RUN, and tells no listener why. */
void sim_stop(SimDevice *device);

#endif
