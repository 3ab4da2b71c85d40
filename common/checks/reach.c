#include "checks/reach.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "checks/check.h"

/* A scan has no use for its last few totals. */
enum { UNUSED_SCRATCH = 256 };

/* The access that came nearest to the end of an object. Its names are made when its launch ends. */
typedef struct {
    uint64_t end;
    SimPlace place; /* of its last element */
    const SimSite *site;
    SimBlock block;
    unsigned thread;
    char *who, *element, *extent, *launch;
} Furthest;

typedef struct {
    Furthest read, written;
    const SimObject *object; /* NULL until a last block writes it */
    uint64_t last_block_end; /* see reach_of_last_block() */
} ObjectReach;

struct KernelReach {
    Reporter *reporter;
    LIST(ObjectReach) objects; /* by id */
    Furthest poll;             /* the latest by the block that overtakes */
    uint64_t first_polled;     /* the address that the latest launch to poll has polled first */
    bool has_polled, polled_first_again;
    const SimSite *overflow_site;
    char *overflow, *overflow_launch;
};

static void forget(Furthest *furthest)
{
    free(furthest->who);
    free(furthest->element);
    free(furthest->extent);
    free(furthest->launch);
}

static void extend(Furthest *furthest, const SimAccess *access)
{
    uint32_t size = access->operation->size, element = ptx_bits(access->type) / 8;
    element = element && element < size ? element : size;
    FOR_LANES (lane, access->by.lanes) {
        uint64_t end = access->offsets[lane] + size;
        if (end <= furthest->end)
            continue;
        forget(furthest);
        *furthest = (Furthest){end,
                               {access->object, NULL, (int64_t)(end - element), element,
                                SIM_SPACE_GLOBAL, access->operation->kind != SIM_READ},
                               access->by.site,
                               *access->by.block,
                               access->by.warp * SIM_LANES + lane};
    }
}

/* The first poll of a launch is for the first link, so a look-back that gets there is complete. */
static void note_poll(KernelReach *reach, const SimAccess *access)
{
    uint64_t start = access->object->address;
    if (!reach->has_polled) {
        reach->first_polled = start + access->offsets[sim_first_lane(access->by.lanes)];
        reach->polled_first_again = false;
        reach->has_polled = true;
    }
    if (access->by.block->number + SIM_OVERTAKERS != reach->reporter->launch->blocks)
        return;
    FOR_LANES (lane, access->by.lanes)
        reach->polled_first_again |= start + access->offsets[lane] == reach->first_polled;
    forget(&reach->poll);
    reach->poll = (Furthest){0};
    extend(&reach->poll, access);
}

static void note_write(const KernelReach *reach, ObjectReach *object, const SimAccess *access)
{
    extend(&object->written, access);
    if (access->by.block->number + 1 != reach->reporter->launch->blocks)
        return;
    FOR_LANES (lane, access->by.lanes) {
        uint64_t end = access->offsets[lane] + access->operation->size;
        object->last_block_end = end > object->last_block_end ? end : object->last_block_end;
    }
    object->object = access->object;
}

/* What earlier launches wrote may not be final. */
static void block_begin(void *self, const SimBlock *block)
{
    KernelReach *reach = self;
    for (size_t i = 0; i < reach->objects.count && !block->number; i++)
        reach->objects.items[i].last_block_end = 0;
}

/* A launch that is given a pointer into an object may change it, whether or not its blocks run. */
static void launch_begin(void *self, const SimLaunchInfo *launch)
{
    KernelReach *reach = self;
    reach->has_polled = false;
    uint64_t pointer;
    for (size_t at = 0; at + sizeof pointer <= launch->function->parameter_bytes;
         at += sizeof pointer) {
        memcpy(&pointer, (const char *)launch->launch.parameters + at, sizeof pointer);
        for (size_t i = 0; i < reach->objects.count; i++) {
            ObjectReach *each = &reach->objects.items[i];
            if (each->object && pointer - each->object->address <= each->object->size)
                each->last_block_end = 0;
        }
    }
}

static void access(void *self, const SimAccess *access)
{
    KernelReach *reach = self;
    if (access->object->space != SIM_SPACE_GLOBAL)
        return;
    while (reach->objects.count <= access->object->id)
        LIST_PUSH(reach->objects, (ObjectReach){0});
    ObjectReach *object = &reach->objects.items[access->object->id];
    if (access->polls && access->operation->strength != SIM_PLAIN && !access->changed)
        note_poll(reach, access);
    if (access->operation->kind != SIM_WRITE)
        extend(&object->read, access);
    if (access->operation->kind != SIM_READ)
        note_write(reach, object, access);
}

static void name(const SimLaunchInfo *launch, Furthest *furthest)
{
    if (!furthest->end || furthest->who)
        return;
    furthest->who = name_thread(launch, furthest->block.number, furthest->thread);
    furthest->element = name_place(launch, furthest->place);
    furthest->extent = name_extent(launch, furthest->place);
    furthest->launch = name_launch(launch);
}

static void launch_end(void *self, const SimWork *work)
{
    (void)work;
    KernelReach *reach = self;
    name(reach->reporter->launch, &reach->poll);
    for (size_t i = 0; i < reach->objects.count; i++) {
        name(reach->reporter->launch, &reach->objects.items[i].read);
        name(reach->reporter->launch, &reach->objects.items[i].written);
    }
}

static void overflow(void *self, const SimOverflow *overflow)
{
    KernelReach *reach = self;
    if (reach->overflow)
        return;
    reach->overflow_site = overflow->by.site;
    reach->overflow_launch = name_launch(reach->reporter->launch);
    reach->overflow = say_thread(
        reach->reporter->launch, &overflow->by, "uses a 32-bit value that has passed %" PRIu32 "%s",
        overflow->is_signed ? INT32_MAX : UINT32_MAX, overflow->in_loop ? " in this loop" : "");
}

static void destroy(void *self)
{
    KernelReach *reach = self;
    for (size_t i = 0; i < reach->objects.count; i++) {
        forget(&reach->objects.items[i].read);
        forget(&reach->objects.items[i].written);
    }
    forget(&reach->poll);
    free(reach->objects.items);
    free(reach->overflow);
    free(reach->overflow_launch);
}

const Check reach_check = {sizeof(KernelReach),
                           {.launch_begin = launch_begin,
                            .launch_end = launch_end,
                            .block_begin = block_begin,
                            .access = access,
                            .overflow = overflow},
                           destroy};

static void add_line(Finding *finding, const SimSite *site, char *what, const char *launch)
{
    finding_add_site(finding, site->file, site->line, what);
    if (!finding->launch)
        finding->launch = xstrdup(launch);
}

bool reach_explain_overflow(const KernelReach *reach, Finding *finding)
{
    if (!reach->overflow)
        return false;
    add_line(finding, reach->overflow_site, xstrdup(reach->overflow), reach->overflow_launch);
    finding_explain_more(
        finding,
        "That value has overflowed. Compute it as a size_t from the start, as in (size_t)a * b. "
        "The product of two ints is an int, even if you assign it to a size_t.");
    return true;
}

static const Furthest *furthest_in(const KernelReach *reach, const SimObject *object, bool written)
{
    static const Furthest nothing;
    if (object->id >= reach->objects.count)
        return &nothing;
    return written ? &reach->objects.items[object->id].written
                   : &reach->objects.items[object->id].read;
}

static void add_furthest(Finding *finding, const Furthest *furthest, bool written)
{
    add_line(finding, furthest->site,
             xformat("%s %s %s, and no thread %s further", furthest->who,
                     written ? "writes" : "reads", furthest->element, written ? "writes" : "reads"),
             furthest->launch);
}

bool reach_explain_gap(const KernelReach *reach, const SimObject *object, bool written,
                       Finding *finding)
{
    const Furthest *furthest = furthest_in(reach, object, written);
    if (!furthest->who || furthest->end == object->size)
        return false;
    add_furthest(finding, furthest, written);
    char *more = xformat(
        "The end of the array is never %s: %s.%s", written ? "written" : "read", furthest->extent,
        reach->overflow
            ? ""
            : " Check that the grid covers the whole array, or use a grid-stride loop. Compute the "
              "number of blocks with an integer type that is wide enough, and never with a float.");
    finding_explain_more(finding, more);
    free(more);
    if (written && !reach->overflow)
        finding_explain_more(finding, "If a scan computes the places, check that it has enough "
                                      "levels for this size.");
    return true;
}

bool reach_explain_scratch(const KernelReach *reach, Finding *finding)
{
    for (size_t i = 0; i < reach->objects.count; i++) {
        const Furthest *read = &reach->objects.items[i].read;
        const Furthest *written = &reach->objects.items[i].written;
        if (!read->who || !written->who || read->end + UNUSED_SCRATCH > written->end)
            continue;
        add_furthest(finding, read, false);
        add_line(finding, written->site, xformat("%s writes %s", written->who, written->element),
                 NULL);
        finding_explain_more(finding,
                             "Some partial results are written and never read. At this size there "
                             "are more partial results than the next step reads.");
        return true;
    }
    return false;
}

bool reach_explain_polls(const KernelReach *reach, Finding *finding)
{
    const Furthest *poll = &reach->poll;
    if (!poll->who)
        return false;
    add_line(finding, poll->site, xformat("%s looks back as far as %s", poll->who, poll->element),
             poll->launch);
    finding_explain_more(
        finding,
        reach->polled_first_again
            ? "That look-back goes all the way, and the last block then reads its prefix. At this "
              "size a prefix can be very large. Check that each variable that holds it has enough "
              "bits, and that it fits in its link beside the status."
            : "Every earlier block has stopped at its first wait, so none has published its prefix "
              "yet. A look-back must continue until it finds a prefix, however far back that is.");
    return true;
}

uint64_t reach_of_last_block(const KernelReach *reach, const SimObject *object)
{
    return object->id < reach->objects.count ? reach->objects.items[object->id].last_block_end : 0;
}
