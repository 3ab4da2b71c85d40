#include "lab/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lab/given.h"
#include "lab/mistake.h"
#include "lab/prototype.h"
#include "util/file.h"
#include "util/map.h"
#include "util/parallel.h"

Plan plan_start(uint64_t seed)
{
    return (Plan){.seed = seed};
}

uint64_t plan_elements(const Plan *plan)
{
    uint64_t elements = 0;
    for (size_t i = 0; i < plan->buffers.count; i++)
        elements += plan->buffers.items[i]->count;
    return elements;
}

void plan_free(Plan *plan)
{
    for (size_t i = 0; i < plan->calls.count; i++) {
        Call *call = &plan->calls.items[i];
        for (size_t j = 0; j < call->expectations.count; j++)
            free(call->expectations.items[j].runs.items);
        free(call->expectations.items);
        free(call->arguments.items);
    }
    for (size_t i = 0; i < plan->buffers.count; i++) {
        free(plan->buffers.items[i]->runs.items);
        free(plan->buffers.items[i]);
    }
    for (size_t i = 0; i < plan->mappings.count; i++)
        munmap(plan->mappings.items[i].start, plan->mappings.items[i].size);
    free(plan->mappings.items);
    findings_free(&plan->mistakes);
    free(plan->refusal);
    free(plan->calls.items);
    free(plan->buffers.items);
    *plan = (Plan){0};
}

void plan_refuse(Plan *plan, char *refusal)
{
    plan->refusal = refusal;
    leave_authors_code();
}

void plan_require(Plan *plan, bool met, const char *rule)
{
    if (!met && plan->choice)
        plan_refuse(plan, xstrdup(rule));
    if (!met)
        mistake("The lab's own case breaks this rule: %s", rule);
}

uint64_t plan_random(Plan *plan, uint64_t bound)
{
    plan->seed = hash_mix(plan->seed, 0);
    return bound ? plan->seed % bound : 0;
}

size_t element_size(ElementType type)
{
    return type == TYPE_U8 ? 1 : type == TYPE_I64 || type == TYPE_U64 || type == TYPE_F64 ? 8 : 4;
}

bool is_real_type(ElementType type)
{
    return type == TYPE_F32 || type == TYPE_F64;
}

double real_element(ElementType type, const void *element)
{
    float narrow;
    double wide;
    if (type == TYPE_F64)
        return *(double *)memcpy(&wide, element, sizeof wide);
    return *(float *)memcpy(&narrow, element, sizeof narrow);
}

uint64_t buffer_row_bytes(const Buffer *buffer)
{
    return buffer->rows ? buffer->count / buffer->rows * element_size(buffer->type) : 0;
}

uint64_t buffer_row_offset(const Buffer *buffer, uint64_t row)
{
    return buffer->skew * element_size(buffer->type) + row * buffer->pitch;
}

uint64_t buffer_element_offset(const Buffer *buffer, uint64_t index)
{
    uint64_t width = buffer->count / buffer->rows;
    return buffer_row_offset(buffer, index / width) + index % width * element_size(buffer->type);
}

uint64_t buffer_allocation_size(const Buffer *buffer)
{
    uint64_t last_row = buffer->rows ? buffer->rows - 1 : 0;
    return buffer_row_offset(buffer, last_row) + buffer_row_bytes(buffer);
}

uint64_t buffer_stride(const Buffer *buffer, unsigned axis)
{
    uint64_t stride = 1;
    while (++axis < buffer->rank)
        stride *= buffer->shape[axis];
    return stride;
}

/* The guard is wide enough for an index that is off by many rows. */
void *plan_allocate(Plan *plan, uint64_t count, size_t size)
{
    enum { GUARD = 1 << 20 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = count * size;
    size_t usable = (bytes + page - 1) / page * page;
    char *start = mmap(NULL, usable + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED)
        LIST_PUSH(plan->mappings, (PlanMapping){start, usable + GUARD});
    if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0)
        mistake("This machine has no room for an array of %" PRIu64 " elements.", count);
    return start + usable - bytes;
}

static uint64_t element_count(const char *name, const uint64_t *shape, size_t rank)
{
    const uint64_t most = UINT64_C(1) << 48;
    if (rank > BUFFER_MAX_RANK)
        mistake("\"%s\" has more than %d dimensions.", name, BUFFER_MAX_RANK);
    uint64_t count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(count, shape[axis], &count) || count > most)
            mistake("\"%s\" would be far too large. Is one of its sizes negative?", name);
    return count;
}

Buffer *plan_buffer(Plan *plan, BufferRole role, const char *name, ElementType type,
                    const uint64_t *shape, size_t rank)
{
    if (!name || type > TYPE_F64 || !rank)
        mistake("A buffer takes a name, then a type such as TYPE_F32, and then its sizes.");
    uint64_t count = element_count(name, shape, rank);
    if (plan->choice)
        given_limit_length(plan, name, count);
    void *data = role == BUFFER_OUTPUT ? NULL : plan_allocate(plan, count, element_size(type));
    Buffer *buffer = xmalloc(sizeof *buffer);
    *buffer = (Buffer){.name = name,
                       .type = type,
                       .count = count,
                       .data = data,
                       .rows = 1,
                       .pitch = count * element_size(type),
                       .index = plan->buffers.count,
                       .rank = rank,
                       .input = role == BUFFER_INPUT,
                       .seed = plan_random(plan, UINT64_MAX)};
    memcpy(buffer->shape, shape, rank * sizeof *shape);
    LIST_PUSH(plan->buffers, buffer);
    if (plan->choice && buffer->input)
        given_fill(plan, buffer);
    return buffer;
}

Buffer *plan_image(Plan *plan, const char *name, ElementType type, uint64_t width, uint64_t height,
                   uint64_t pitch)
{
    Buffer *buffer = plan_input(plan, name, type, width * height);
    if (pitch < width * element_size(type))
        mistake("The rows of \"%s\" overlap. A pitch is in bytes.", name);
    buffer->rows = height;
    buffer->pitch = pitch;
    return buffer;
}

const void *plan_file(Plan *plan, const char *name, size_t *size)
{
    if (*name == '.' || strstr(name, "/.")) // such a file is neither handed out nor fingerprinted
        mistake("A data file must be in the lab's folder and not hidden, unlike %s.", name);
    char *path = xformat("%s/%s", plan->folder, name);
    Text text = {0};
    int reason = file_read(path, SIZE_MAX, &text) ? 0 : errno;
    // Whole words keep it aligned for any element.
    void *bytes = plan_allocate(plan, text.length / sizeof(uint64_t) + 1, sizeof(uint64_t));
    if (!reason)
        memcpy(bytes, text.chars, text.length);
    if (size)
        *size = text.length;
    free(text.chars);
    free(path);
    if (reason)
        mistake("Cannot read %s in the lab's folder: %s.", name, strerror(reason));
    return bytes;
}

void store_int(void *array, ElementType type, uint64_t index, int64_t value)
{
    switch (type) {
    case TYPE_U8: ((uint8_t *)array)[index] = (uint8_t)value; break;
    case TYPE_I32:
    case TYPE_U32: ((uint32_t *)array)[index] = (uint32_t)value; break;
    case TYPE_I64:
    case TYPE_U64: ((int64_t *)array)[index] = value; break;
    case TYPE_F32: ((float *)array)[index] = (float)value; break;
    case TYPE_F64: ((double *)array)[index] = (double)value; break;
    }
}

/* One slice of a buffer, and the range of its values: in `floats` or else from `low` up. */
typedef struct {
    const Buffer *buffer;
    uint64_t first;
    int64_t low;
    uint64_t range;
    const double *floats;
} Filling;

static float float_between(const double *range, uint64_t random32)
{
    float low = (float)range[0], high = (float)range[1];
    return low + (high - low) * ((float)(random32 >> 8) * 0x1p-24F);
}

static double double_between(const double *range, uint64_t random64)
{
    return range[0] + (range[1] - range[0]) * (double)(random64 >> 11) * 0x1p-53;
}

static void fill_slice(void *item)
{
    // Copies, so that the stores cannot alias them.
    const Filling job = *(Filling *)item;
    const Buffer buffer = *job.buffer;
    for (uint64_t i = job.first; i < buffer.count && i < job.first + PARALLEL_SLICE; i++) {
        uint64_t random = hash_mix(buffer.seed, i) >> 32;
        if (job.floats && buffer.type == TYPE_F64)
            ((double *)buffer.data)[i] = double_between(job.floats, hash_mix(buffer.seed, i));
        else if (job.floats)
            ((float *)buffer.data)[i] = float_between(job.floats, random);
        else
            store_int(buffer.data, buffer.type, i, job.low + (int64_t)(random * job.range >> 32));
    }
}

static void fill(Filling job)
{
    if (!job.buffer->data)
        mistake(
            "\"%s\" is an output, which starts unwritten. Make it with plan_input() to fill it.",
            job.buffer->name);
    if (job.buffer->given)
        return;
    LIST(Filling) slices = {0};
    for (; job.first < job.buffer->count; job.first += PARALLEL_SLICE)
        LIST_PUSH(slices, job);
    parallel_for(slices.items, slices.count, sizeof job, fill_slice);
    free(slices.items);
}

void fill_ints(Buffer *buffer, int64_t low, int64_t high)
{
    if (low > high || (uint64_t)high - (uint64_t)low > UINT32_MAX)
        mistake("fill_ints() takes a range of 1 to 2^32 values, the lowest first.");
    buffer->least = (double)low;
    buffer->most = (double)high;
    fill((Filling){.buffer = buffer, .low = low, .range = (uint64_t)(high - low) + 1});
}

void fill_floats(Buffer *buffer, double low, double high)
{
    if (!is_real_type(buffer->type))
        mistake("\"%s\" holds integers, so it takes fill_ints().", buffer->name);
    buffer->least = low;
    buffer->most = high;
    fill((Filling){.buffer = buffer, .floats = (double[]){low, high}});
}

Argument arg_buffer(const Buffer *buffer)
{
    return (Argument){.buffer = buffer};
}

Argument arg_int(uint64_t value)
{
    return (Argument){.bits = value, .kind = ARGUMENT_INT};
}

Argument arg_float(float value)
{
    Argument argument = {.kind = ARGUMENT_FLOAT};
    memcpy(&argument.bits, &value, sizeof value);
    return argument;
}

Argument arg_double(double value)
{
    Argument argument = {.kind = ARGUMENT_DOUBLE};
    memcpy(&argument.bits, &value, sizeof value);
    return argument;
}

void plan_call(Plan *plan, const Argument *arguments, size_t count)
{
    if (plan->prototype)
        prototype_check_call(plan->prototype, arguments, count);
    for (size_t i = 0; i < count && plan->full_size; i++)
        if (arguments[i].buffer && arguments[i].buffer->place != ON_DEVICE)
            mistake("\"%s\" is in host memory, which a full-size case cannot have.",
                    arguments[i].buffer->name);
    Call call = {0};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(call.arguments, arguments[i]);
    LIST_PUSH(plan->calls, call);
}

void add_value_run(ValueRuns *runs, const Buffer *buffer, uint64_t first, const int64_t *cycle,
                   size_t length)
{
    ValueRun run = {.first = first, .length = length < LONGEST_CYCLE ? length : LONGEST_CYCLE};
    void *elements = xcalloc(1, sizeof run.cycle);
    for (size_t i = 0; i < run.length; i++)
        store_int(elements, buffer->type, i, cycle[i]);
    memcpy(run.cycle, elements, sizeof run.cycle);
    free(elements);
    if (first < buffer->count)
        LIST_PUSH(*runs, run);
}

void fill_from(Buffer *buffer, uint64_t first, int64_t value)
{
    buffer->input = true;
    add_value_run(&buffer->runs, buffer, first, &value, 1);
}

unsigned call_arguments(const Call *call, const uint64_t *addresses, uint64_t *arguments)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        const Buffer *buffer = call->arguments.items[i].buffer;
        arguments[i] = buffer ? addresses[buffer->index] + buffer_row_offset(buffer, 0)
                              : call->arguments.items[i].bits;
    }
    return call->arguments.count;
}
