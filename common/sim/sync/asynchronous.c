/* Asynchronous copies (`cp.async`), and arrivals at an `mbarrier`.
 *
 * A copy may write at any time from its start until it is waited for. So it counts as a write at
 * both of those moments, and between them its bytes are unwritten. */
#include <stdlib.h>
#include <string.h>

#include "sim/core/undefined.h"
#include "sim/memory/access.h"

enum { MAX_COPY = 16 };

typedef struct {
    uint8_t data[MAX_COPY], state[MAX_COPY];
} Cargo;

/* An `mbarrier`, and the phase whose end completes a copy. */
typedef struct {
    Region region; /* its object is NULL if there is none */
    uint64_t offset, phase;
} Phase;

/* What the lanes of one instruction are copying to one array. */
typedef struct Copy {
    SimThreads by; /* the lanes that have yet to finish */
    Region region;
    uint32_t size, changed;
    uint64_t offsets[SIM_LANES];
    uint32_t commits[SIM_LANES]; /* since it started */
    Phase phases[SIM_LANES];
    Cargo cargo[SIM_LANES];
} Copy;

typedef struct {
    Cargo cargo[SIM_LANES];
    unsigned skip; /* how far into it the present read goes */
} Loading;

static const SimOperation arrival = {SIM_UPDATE,       SIM_ATOMIC,       SIM_SCOPE_BLOCK,
                                     sizeof(uint64_t), .releases = true, .arrives = true};

/* Makes one of the several accesses of a step. `batch` gives the warp, frame, step and context. */
static void serve_as(Batch batch, MemoryStep memory, const uint64_t *addresses, uint32_t lanes,
                     BatchFunction *serve)
{
    Step step = *batch.step;
    step.memory = &memory;
    batch.step = &step;
    serve_batches(&batch, addresses, lanes, serve);
}

static MemoryStep plain_access(SimAccessKind kind, SimSpace space, uint32_t size)
{
    return (MemoryStep){{kind, SIM_PLAIN, SIM_SCOPE_DEVICE, size, .observes = kind == SIM_READ,
                         .asynchronous = true},
                        space};
}

static uint32_t load_cargo(const Batch *batch)
{
    Loading *loading = batch->context;
    const Region *region = &batch->region;
    FOR_LANES (lane, batch->lanes) {
        Cargo *cargo = &loading->cargo[lane];
        object_note_host_writes(region->object, batch->offsets[lane],
                                batch->step->memory->operation.size);
        for (unsigned i = 0; i < batch->step->memory->operation.size; i++) {
            uint8_t state = region->state[batch->offsets[lane] + i];
            cargo->data[loading->skip + i] = region->data[batch->offsets[lane] + i];
            cargo->state[loading->skip + i] = state == region->defined ? BYTE_DEFINED : state;
        }
    }
    return 0;
}

/* A lane may read less than it writes, and then fills the rest with zeroes. */
static uint64_t bytes_to_read(const Batch *batch, unsigned lane, uint32_t size)
{
    if (batch->step->instr->sources < 4)
        return size;
    PtxOperand operand = ptx_sources(batch->step->instr)[3];
    uint64_t value = lane_value(batch->frame, operand, lane);
    return operand.bits > 1 ? value : value ? 0 : size;
}

static void read_sources(const Batch *batch, uint32_t active, uint32_t size)
{
    Loading *loading = batch->context;
    SimReg from = *source_register(batch->frame, ptx_sources(batch->step->instr)[1]);
    uint32_t whole = 0;
    FOR_LANES (lane, active) {
        memset(loading->cargo[lane].state, BYTE_DEFINED, MAX_COPY);
        whole |= (uint32_t)(bytes_to_read(batch, lane, size) >= size) << lane;
    }
    serve_as(*batch, plain_access(SIM_READ, SIM_SPACE_GLOBAL, size), from.lane, whole, load_cargo);
    FOR_LANES (lane, active & ~whole) {
        uint64_t count = bytes_to_read(batch, lane, size);
        for (loading->skip = 0; loading->skip < count; loading->skip++, from.lane[lane]++)
            serve_as(*batch, plain_access(SIM_READ, SIM_SPACE_GLOBAL, 1), from.lane, 1U << lane,
                     load_cargo);
    }
}

static uint32_t start_copy(const Batch *batch)
{
    const Loading *loading = batch->context;
    Copy *copy = xcalloc(1, sizeof *copy);
    copy->by = threads_at(batch->warp, batch->frame, batch->step, batch->lanes);
    copy->region = batch->region;
    copy->size = batch->step->memory->operation.size;
    FOR_LANES (lane, batch->lanes) {
        uint64_t at = copy->offsets[lane] = batch->offsets[lane];
        const Cargo *cargo = &loading->cargo[lane];
        copy->cargo[lane] = *cargo;
        copy->changed |= (uint32_t)(memcmp(copy->region.data + at, cargo->data, copy->size) != 0)
                         << lane;
        memcpy(copy->region.data + at, cargo->data, copy->size);
        memset(copy->region.state + at, BYTE_UNWRITTEN, copy->size);
    }
    LIST_PUSH(batch->warp->block->copies, copy);
    return copy->changed;
}

/* In cooperative groups' memcpy_async, a tile's spare lanes all repeat the last lane's copy. That
 * is no race of the user's, so only the first of them is kept. */
static uint32_t without_repeats(const uint64_t *to, const SimReg *from, uint32_t active)
{
    uint32_t kept = active;
    FOR_LANES (lane, active & active << 1)
        if (to[lane] == to[lane - 1] && from->lane[lane] == from->lane[lane - 1])
            kept &= ~(1U << lane);
    return kept;
}

bool run_copy(Warp *warp, Strand *strand, Step *step, uint32_t active)
{
    const PtxOperand *sources = ptx_sources(step->instr);
    for (unsigned i = 0; i < step->instr->sources; i++)
        require_defined(warp, strand->frame, step, sources[i], active, SIM_USE_ADDRESS);
    uint32_t size = (uint32_t)source_register(strand->frame, sources[2])->lane[0];
    Loading loading = {0};
    Batch batch = {warp, strand->frame, step, &loading};
    uint64_t to[SIM_LANES];
    find_addresses(strand->frame, step->instr, to);
    if (threads_at(warp, strand->frame, step, active).site->in_library)
        active = without_repeats(to, source_register(strand->frame, sources[1]), active);
    read_sources(&batch, active, size);
    serve_as(batch, plain_access(SIM_WRITE, SIM_SPACE_SHARED, size), to, active, start_copy);
    return !warp->device->launch.status;
}

static SimAccess access_to(const Region *region, SimThreads by, uint32_t lanes)
{
    by.lanes = lanes;
    return (SimAccess){.by = by,
                       .object = region->object,
                       .base = region->base,
                       .data = region->data,
                       .state = region->state,
                       .defined = region->defined};
}

static void finish_copy(SimDevice *device, Copy *copy, uint32_t lanes, bool awaited)
{
    FOR_LANES (lane, lanes) {
        memcpy(copy->region.data + copy->offsets[lane], copy->cargo[lane].data, copy->size);
        memcpy(copy->region.state + copy->offsets[lane], copy->cargo[lane].state, copy->size);
    }
    MemoryStep write = plain_access(SIM_WRITE, SIM_SPACE_SHARED, copy->size);
    SimAccess access = access_to(&copy->region, copy->by, lanes);
    access.operation = &write.operation;
    access.offsets = copy->offsets;
    access.changed = copy->changed & lanes;
    access.ends_copy = true;
    access.awaited = awaited;
    copy->by.lanes &= ~lanes;
    EMIT(device, access, &access);
}

static void drop_finished(Block *block)
{
    size_t kept = 0;
    for (size_t i = 0; i < block->copies.count; i++) {
        Copy *copy = block->copies.items[i];
        if (copy->by.lanes)
            block->copies.items[kept++] = copy;
        else
            free(copy);
    }
    block->copies.count = kept;
}

static uint32_t own_lanes(const Copy *copy, const Warp *warp, uint32_t active)
{
    return copy->by.warp == warp->index ? copy->by.lanes & active : 0;
}

/* `commit_group`, `wait_group`, or `wait_all`, which is one and then the other. */
bool run_copy_group(Warp *warp, Strand *strand, Step *step, uint32_t active)
{
    const PtxInstr *instr = step->instr;
    bool waits = !ptx_has(instr->mnemonic, PTX_MOD_COMMIT_GROUP), commits = !instr->sources;
    uint64_t spared = commits ? 0 : lane_value(strand->frame, ptx_sources(instr)[0], 0);
    for (size_t i = 0; i < warp->block->copies.count; i++) {
        Copy *copy = warp->block->copies.items[i];
        uint32_t due = 0;
        FOR_LANES (lane, own_lanes(copy, warp, active)) {
            copy->commits[lane] += commits;
            due |= (uint32_t)(waits && copy->commits[lane] > spared) << lane;
        }
        if (due)
            finish_copy(warp->device, copy, due, true);
    }
    drop_finished(warp->block);
    return true;
}

uint64_t mbarrier_arrive(uint64_t old, uint64_t arrivals, uint64_t unused)
{
    (void)unused;
    uint64_t word = old - arrivals, field = low_bits(PTX_MBARRIER_FIELD);
    if (word & field)
        return word;
    return word + (UINT64_C(1) << PTX_MBARRIER_PHASE) + (word >> PTX_MBARRIER_FIELD & field);
}

static uint64_t phase_number(const Block *block, Phase phase)
{
    uint64_t word;
    memcpy(&word, block->shared + phase.region.base + phase.offset, sizeof word);
    return word >> PTX_MBARRIER_PHASE;
}

/* Finishes the copies whose phase is over, and releases each to its barrier. */
static void finish_phases(SimDevice *device, Block *block)
{
    for (size_t i = 0; i < block->copies.count; i++) {
        Copy *copy = block->copies.items[i];
        FOR_LANES (lane, copy->by.lanes) {
            Phase phase = copy->phases[lane];
            if (!phase.region.object || phase_number(block, phase) == phase.phase)
                continue;
            finish_copy(device, copy, 1U << lane, false);
            uint64_t offsets[SIM_LANES] = {0};
            offsets[lane] = phase.offset;
            SimAccess access = access_to(&phase.region, copy->by, 1U << lane);
            access.operation = &arrival;
            access.offsets = offsets;
            EMIT(device, access, &access);
        }
    }
    drop_finished(block);
}

bool run_arrival(Warp *warp, Strand *strand, Step *step, uint32_t active)
{
    bool goes_on = run_memory(warp, strand, step, active);
    finish_phases(warp->device, warp->block);
    return goes_on;
}

/* Ties the lanes' copies to a barrier's phase. With `.noinc`, that counts as an arrival. */
static uint32_t tie_copies(const Batch *batch)
{
    Block *block = batch->warp->block;
    bool arrives = ptx_has(batch->step->instr->mnemonic, PTX_MOD_NOINC);
    FOR_LANES (lane, batch->lanes) {
        Phase phase = {batch->region, batch->offsets[lane]};
        phase.phase = phase_number(block, phase);
        for (size_t i = 0; i < block->copies.count; i++) {
            Copy *copy = block->copies.items[i];
            if (own_lanes(copy, batch->warp, 1U << lane) && !copy->phases[lane].region.object)
                copy->phases[lane] = phase;
        }
        if (!arrives)
            continue;
        uint64_t word;
        memcpy(&word, batch->region.data + phase.offset, sizeof word);
        word = mbarrier_arrive(word, 1, 0);
        memcpy(batch->region.data + phase.offset, &word, sizeof word);
    }
    return arrives ? batch->lanes : 0;
}

bool run_copy_arrival(Warp *warp, Strand *strand, Step *step, uint32_t active)
{
    uint64_t addresses[SIM_LANES];
    require_defined(warp, strand->frame, step, ptx_sources(step->instr)[0], active,
                    SIM_USE_ADDRESS);
    find_addresses(strand->frame, step->instr, addresses);
    serve_as((Batch){warp, strand->frame, step}, (MemoryStep){arrival, SIM_SPACE_SHARED}, addresses,
             active, tie_copies);
    finish_phases(warp->device, warp->block);
    return !warp->device->launch.status;
}

size_t copy_size(void)
{
    return sizeof(Copy);
}

void copies_free(Block *block)
{
    while (block->copies.count)
        free(block->copies.items[--block->copies.count]);
    free(block->copies.items);
    memset(&block->copies, 0, sizeof block->copies);
}
