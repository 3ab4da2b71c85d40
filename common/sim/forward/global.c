/* What skipped iterations would read and write in global memory.
 *
 * A read of an object that the launch does not write is simple: its address must stay inside one
 * extent of a repeating pattern, and then every iteration reads the same value. Or the values ahead
 * rise in equal steps, as the carries of a scan of equal totals do, and then the value has a slope.
 *
 * In other objects, an iteration uses a *window* of bytes, which moves by a fixed stride. If the
 * next window now holds what this one held at the start, the next iteration does the same as this
 * one. That goes on for as long as the memory ahead repeats. It covers plain stores, updates in
 * place, and a scan's look-back, where each block reads what the block before it wrote. A window
 * that changes nothing may move downwards too, as in the loop of a long look-back.
 *
 * A *counter* is a word that atomics use at a fixed address: a ticket, or a sum. Like a loop's
 * variable, it may grow by the same amount in each iteration. */
#include <stdlib.h>
#include <string.h>

#include "sim/forward/forward.h"
#include "sim/memory/on_demand.h"

/* A radix sort's table of counts has a window for each digit. */
enum { LARGEST_WINDOW = 1 << 18, MOST_WINDOWS = 1024, NEARBY = 64 };
enum { COMPARISONS_IN_A_STEP = 8 }; /* take about as long as one instruction of a warp */

typedef struct {
    const SimObject *object;
    uint64_t start, end;
    int64_t stride;
    bool writes, counter;
} MovingWindow;

typedef LIST(MovingWindow) MovingWindows;

static ObjectHistory *use_of(Forward *forward, const SimObject *object)
{
    while (forward->objects.count <= object->id)
        LIST_PUSH(forward->objects, (ObjectHistory){0});
    return &forward->objects.items[object->id];
}

/* Iterations that have read the object took it to be constant. */
static void note_write(Forward *forward, const SimObject *object)
{
    ObjectHistory *use = use_of(forward, object);
    FOR_LANES (axis, use->written ? 0 : forward->axes)
        if (forward->repeats[axis].began <= use->last_read)
            lower_count(forward, axis, 1);
    use->written = true;
}

void notice_access(void *self, const SimAccess *access)
{
    Forward *forward = self;
    if (!access->object->contents)
        return;
    forward->communicates |= access->operation->strength != SIM_PLAIN;
    if (access->operation->kind != SIM_READ)
        note_write(forward, access->object);
}

static void keep_multiple(Forward *forward, const Slope *slope, uint32_t unit)
{
    FOR_LANES (axis, unit > 1 ? forward->axes : 0)
        if (slope->along[axis] % unit)
            lower_count(forward, axis, 1);
}

static void read_constant(Forward *forward, const SimObject *object, Sloped offset, uint32_t size)
{
    use_of(forward, object)->last_read = forward->time;
    if (!offset.slope)
        return;
    const MemoryExtent *extent = contents_extent(object, offset.value);
    if (!extent->pattern || offset.value + size > extent->end) {
        hold_still(forward, offset.slope);
        return;
    }
    Slope slope = slope_of(forward, offset.slope, 64);
    keep_multiple(forward, &slope, size);
    keep_multiple(forward, &slope, extent->period);
    keep_within(forward, offset.value, &slope, extent->start, extent->end - size);
}

static uint64_t stored_value(const SimObject *object, uint64_t offset, uint32_t size)
{
    uint64_t value = 0;
    memcpy(&value, object->data + offset, size);
    return value;
}

/* Finds how many stored values, up to `most`, differ from the one before by the same amount. */
static void measure_ramp(Forward *forward, Ramp *ramp, uint64_t most)
{
    const MemoryExtent *extent = contents_extent(ramp->object, ramp->start);
    uint64_t at = ramp->start, value = stored_value(ramp->object, at, ramp->size);
    for (ramp->count = 1; ramp->count < most; ramp->count++) {
        at += (uint64_t)ramp->stride;
        if (at < extent->start || at > extent->end - ramp->size)
            break;
        uint64_t next = stored_value(ramp->object, at, ramp->size);
        uint64_t rise = (next - value) & low_bits(8 * ramp->size);
        if (ramp->count > 1 && rise != ramp->rise)
            break;
        ramp->rise = rise;
        value = next;
    }
    forward->work += ramp->count / COMPARISONS_IN_A_STEP;
}

/* Reads one stored value of an object that the launch does not write. Only the innermost axis along
 * which the address moves may go on. Lanes often read the same value, so the last ramp is kept. */
static SlopeId read_ramp(Forward *forward, const SimObject *object, Sloped offset, uint32_t size)
{
    use_of(forward, object)->last_read = forward->time;
    Slope slope = slope_of(forward, offset.slope, 64), result = {0};
    keep_multiple(forward, &slope, size);
    unsigned axis = AXES;
    FOR_LANES (inner, forward->axes) {
        if (slope.along[inner] && axis < AXES)
            lower_count(forward, axis, 1);
        axis = slope.along[inner] ? inner : axis;
    }
    if (axis == AXES)
        return 0;
    Ramp *ramp = &forward->ramp;
    if (ramp->object != object || ramp->start != offset.value || ramp->size != size ||
        ramp->stride != slope.along[axis]) {
        *ramp = (Ramp){object, offset.value, slope.along[axis], size};
        measure_ramp(forward, ramp, forward->repeats[axis].count);
    }
    lower_count(forward, axis, ramp->count);
    result.along[axis] = (int64_t)ramp->rise;
    return slope_id(forward, result);
}

static bool may_be_ramp(Forward *forward, const SimObject *object, Sloped offset, uint32_t size)
{
    if (!offset.slope || forward->step->memory->elements > 1 || size > sizeof(uint64_t) ||
        object->host_visible || use_of(forward, object)->written)
        return false;
    const MemoryExtent *extent = contents_extent(object, offset.value);
    return !extent->pattern && offset.value + size <= extent->end;
}

/* Lanes side by side make one use. It must have begun in the innermost iteration. */
static bool extend_last_use(Forward *forward, const GlobalUse *use)
{
    if (!forward->uses.count || use->counter || !slope_moves(forward, &use->slope))
        return false;
    for (unsigned axis = 0; axis < AXES; axis++)
        if (forward->repeats[axis].open && forward->uses.count <= forward->repeats[axis].first_use)
            return false;
    GlobalUse *last = &forward->uses.items[forward->uses.count - 1];
    if (last->object != use->object || use->start > last->end + NEARBY ||
        last->start > use->end + NEARBY ||
        memcmp(&last->slope, &use->slope, sizeof use->slope) != 0)
        return false;
    last->start = use->start < last->start ? use->start : last->start;
    last->end = use->end > last->end ? use->end : last->end;
    last->writes |= use->writes;
    return true;
}

static void add_use(Forward *forward, GlobalUse use)
{
    if (!extend_last_use(forward, &use))
        LIST_PUSH(forward->uses, use);
}

static void save_old_bytes(Forward *forward, const SimObject *object, uint64_t start, uint64_t size)
{
    LIST_PUSH(forward->undo, (OldBytes){object, start, size, forward->saved.count});
    while (forward->saved.capacity < forward->saved.count + size)
        forward->saved.items = list_grow(forward->saved.items, &forward->saved.capacity, 1);
    contents_read(object, start, forward->saved.items + forward->saved.count, size);
    forward->saved.count += size;
}

static void use_window(Forward *forward, const SimObject *object, Sloped offset, uint32_t size,
                       bool writes)
{
    Slope slope = slope_of(forward, offset.slope, 64);
    keep_multiple(forward, &slope, size);
    keep_within(forward, offset.value, &slope, 0, object->size - size);
    add_use(forward, (GlobalUse){object, offset.value, offset.value + size, slope, writes});
    if (writes)
        save_old_bytes(forward, object, offset.value, size);
}

void follow_global_read(Forward *forward, const SimObject *object, Sloped offset, uint32_t size)
{
    if (use_of(forward, object)->written)
        use_window(forward, object, offset, size, false);
    else
        read_constant(forward, object, offset, size);
}

/* `atomicInc` adds 1, until it reaches its limit. */
static SlopeId increment(Forward *forward, Sloped old)
{
    Sloped limit = operand_read(forward, ptx_sources(forward->step->instr)[1]);
    Slope slope = slope_of(forward, old.slope, 32);
    hold_still(forward, limit.slope);
    if (old.value < limit.value)
        keep_within(forward, old.value, &slope, 0, limit.value - 1);
    else
        hold_still(forward, old.slope);
    return old.slope;
}

static SlopeId use_counter(Forward *forward, const SimObject *object, uint64_t offset)
{
    const PtxInstr *instr = forward->step->instr;
    const SimOperation *operation = &forward->step->memory->operation;
    uint64_t key = object->address + offset, value = 0;
    SlopeTag *tag = map_get_pointer(&forward->counters, key);
    if (!tag) {
        tag = arena_alloc(&forward->arena, sizeof *tag);
        map_set_pointer(&forward->counters, key, tag);
    }
    contents_read(object, offset, &value, operation->size);
    contents_write(object, offset, &value, operation->size); // a Carried needs it stored
    if (tag->used != forward->time || tag->size != operation->size)
        add_use(forward, (GlobalUse){object, offset, offset + operation->size, {{0}}, true, true});
    tag->size = (uint8_t)operation->size;
    SlopeId old =
        tag_read(forward, (Carried){tag, object->data + offset, (uint8_t)(8 * operation->size)}, 0);
    if (operation->kind == SIM_WRITE)
        tag->slope = operand_read(forward, ptx_sources(instr)[1]).slope;
    else if (ptx_has(instr->mnemonic, PTX_MOD_INC) && sim_count_lanes(forward->lanes) == 1)
        tag->slope = increment(forward, (Sloped){value, old});
    else if (operation->kind == SIM_UPDATE)
        tag->slope = slope_after_atomic(forward, old);
    return old;
}

SlopeId follow_global_access(Forward *forward, const SimObject *object, Sloped offset)
{
    const MemoryStep *memory = forward->step->memory;
    const SimOperation *operation = &memory->operation;
    Slope slope = slope_of(forward, offset.slope, 64);
    bool counter =
        operation->strength != SIM_PLAIN && memory->elements == 1 && !slope_moves(forward, &slope);
    if (counter || operation->kind != SIM_READ)
        note_write(forward, object);
    if (counter)
        return use_counter(forward, object, offset.value);
    if (operation->kind == SIM_READ && may_be_ramp(forward, object, offset, operation->size))
        return read_ramp(forward, object, offset, operation->size);
    if (operation->kind == SIM_READ) {
        follow_global_read(forward, object, offset, operation->size);
        return 0;
    }
    hold_sources(forward, 1, 1U << forward->lane);
    use_window(forward, object, offset, operation->size, true);
    return 0;
}

static int by_place(const void *first, const void *second)
{
    const MovingWindow *a = first, *b = second;
    if (a->object != b->object)
        return a->object->id < b->object->id ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static bool belong_together(const MovingWindow *a, const MovingWindow *b)
{
    if (a->object != b->object || a->stride != b->stride || a->counter != b->counter)
        return false;
    if (a->counter)
        return a->start == b->start && a->end == b->end;
    return b->start <= a->end + (uint64_t)llabs(a->stride);
}

/* The windows of one iteration, in order. One that moves upwards is at least as long as its stride.
 */
static MovingWindows find_windows(const Forward *forward, unsigned axis)
{
    MovingWindows windows = {0};
    for (size_t i = forward->repeats[axis].first_use; i < forward->uses.count; i++) {
        const GlobalUse *use = &forward->uses.items[i];
        LIST_PUSH(windows, (MovingWindow){use->object, use->start, use->end, use->slope.along[axis],
                                          use->writes, use->counter});
    }
    if (windows.count)
        qsort(windows.items, windows.count, sizeof *windows.items, by_place);
    size_t count = 0;
    for (size_t i = 0; i < windows.count; i++) {
        MovingWindow next = windows.items[i], *last = &windows.items[count ? count - 1 : 0];
        if (count && belong_together(last, &next)) {
            last->end = next.end > last->end ? next.end : last->end;
            last->writes |= next.writes;
        } else {
            windows.items[count++] = next;
        }
    }
    windows.count = count;
    for (MovingWindow *window = windows.items; count--; window++)
        if (window->stride > 0 && window->end - window->start < (uint64_t)window->stride)
            window->end = window->start + (uint64_t)window->stride;
    return windows;
}

/* What a window held when the iteration began, to free. */
static uint8_t *bytes_before(const Forward *forward, unsigned axis, const MovingWindow *window)
{
    uint8_t *bytes = xmalloc(window->end - window->start);
    contents_read(window->object, window->start, bytes, window->end - window->start);
    for (size_t i = forward->undo.count; i-- > forward->repeats[axis].first_undo;) {
        const OldBytes *old = &forward->undo.items[i];
        uint64_t start = old->start > window->start ? old->start : window->start;
        uint64_t end = old->start + old->size < window->end ? old->start + old->size : window->end;
        if (old->object == window->object && start < end)
            memcpy(bytes + (start - window->start),
                   forward->saved.items + old->saved + (start - old->start), end - start);
    }
    return bytes;
}

static bool holds_now(const SimObject *object, uint64_t start, const uint8_t *bytes, uint64_t size)
{
    uint8_t *now = xmalloc(size);
    contents_read(object, start, now, size);
    bool same = !memcmp(bytes, now, size);
    free(now);
    return same;
}

/* These two take what the window held when the iteration began. */
static uint64_t count_upwards(const MovingWindow *window, const uint8_t *before, uint64_t count)
{
    uint64_t stride = (uint64_t)window->stride, next_end = window->end + stride;
    if (next_end > window->object->size ||
        !holds_now(window->object, window->start + stride, before, window->end - window->start))
        return 1;
    if (!stride)
        return count;
    uint64_t room = (window->object->size - next_end) / stride;
    uint64_t ahead = (room < count ? room : count) * stride;
    return 2 + contents_repeating(window->object, next_end, ahead, stride) / stride;
}

static uint64_t count_downwards(const MovingWindow *window, const uint8_t *before, uint64_t count)
{
    uint64_t stride = -(uint64_t)window->stride, room = window->start / stride;
    if (!room || !holds_now(window->object, window->start, before, window->end - window->start))
        return 1;
    uint64_t end = window->end - stride, size = window->end - window->start;
    uint64_t below = ((room < count ? room : count) - 1) * stride + size;
    uint64_t alike = contents_repeating_below(window->object, end, below, stride);
    return alike < size ? 1 : 2 + (alike - size) / stride;
}

/* How many iterations, this one included, find in their window what this one found. */
static uint64_t count_alike(const Forward *forward, unsigned axis, const MovingWindow *window)
{
    uint64_t count = forward->repeats[axis].count;
    if (window->counter)
        return count;
    if ((window->stride && window->object->host_visible) ||
        window->end - window->start > LARGEST_WINDOW)
        return 1;
    uint8_t *before = bytes_before(forward, axis, window);
    count = (window->stride < 0 ? count_downwards : count_upwards)(window, before, count);
    free(before);
    return count;
}

/* A window must not move onto bytes of another, unless both are only read. */
static uint64_t count_apart(const MovingWindow *lower, const MovingWindow *upper)
{
    if (lower->object != upper->object || !(lower->writes || upper->writes))
        return UINT64_MAX;
    if (upper->start < lower->end)
        return 1;
    uint64_t closing = (lower->stride > 0 ? (uint64_t)lower->stride : 0) +
                       (upper->stride < 0 ? -(uint64_t)upper->stride : 0);
    return closing ? (upper->start - lower->end) / closing + 1 : UINT64_MAX;
}

/* The window moves on, and leaves copies of its first `stride` bytes behind it. */
static void move_window(Forward *forward, unsigned axis, const MovingWindow *window)
{
    uint64_t size = window->end - window->start, stride = (uint64_t)window->stride;
    uint64_t distance = iterations_to_skip(&forward->repeats[axis]) * stride;
    if (!window->writes || window->stride < 0 || !distance)
        return;
    if (distance > LARGEST_WINDOW)
        for (unsigned outer = 0; outer < axis; outer++)
            lower_count(forward, outer, 1);
    if (forward->axes & low_bits(axis))
        save_old_bytes(forward, window->object, window->start, distance + size);
    uint8_t *bytes = xmalloc(size);
    contents_read(window->object, window->start, bytes, size);
    contents_fill(window->object, window->start, distance, bytes, stride);
    contents_write(window->object, window->start + distance, bytes, size);
    free(bytes);
}

void skip_global_accesses(Forward *forward, unsigned axis)
{
    const Repeat *repeat = &forward->repeats[axis];
    MovingWindows windows = find_windows(forward, axis);
    if (windows.count > MOST_WINDOWS)
        lower_count(forward, axis, 1);
    for (size_t i = 0; i < windows.count && repeat->count > 1; i++) {
        for (size_t j = i + 1; j < windows.count; j++)
            lower_count(forward, axis, count_apart(&windows.items[i], &windows.items[j]));
        lower_count(forward, axis, count_alike(forward, axis, &windows.items[i]));
    }
    for (size_t i = 0; i < windows.count; i++)
        move_window(forward, axis, &windows.items[i]);
    free(windows.items);

    // To the outer iterations, the skipped accesses are part of these.
    for (size_t i = repeat->first_use; i < forward->uses.count; i++) {
        GlobalUse *use = &forward->uses.items[i];
        int64_t stride = use->slope.along[axis];
        *(stride < 0 ? &use->start : &use->end) += iterations_to_skip(repeat) * (uint64_t)stride;
        use->slope.along[axis] = 0;
    }
}
