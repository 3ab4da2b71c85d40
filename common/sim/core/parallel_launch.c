/* Runs the blocks of a large launch on all cores, on the guess that the launch has no fault.
 *
 * Each core has a worker: a copy of the device that shares its memory, and runs one block at a
 * time. If a worker meets a fault or a built-in function, or a listener sees a possible race, the
 * attempt is abandoned. Its writes are undone, and the launch runs in the schedule's order, which
 * alone makes findings. An attempt that is kept has the results of every schedule. So nothing in a
 * report depends on the number of cores.
 *
 * A launch that can see the schedule, such as one with atomics, gets a single worker that follows
 * the schedule exactly. It still gains the listeners' quicker checks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "sim/memory/undo.h"
#include "util/parallel.h"

/* A worker takes this many neighbouring blocks at most, and about this many such batches. */
enum { LARGEST_BATCH = 256, BATCHES_PER_WORKER = 64 };

struct Team {
    SimDevice *device;
    pthread_t caller;      /* the only thread that may send the real device's events */
    bool follows_schedule; /* with one worker */
    uint64_t batch;
    bool holds; /* only the first worker may run */
    atomic_uint_fast64_t next_block, blocks_done;
    atomic_uint abandoned; /* a bit for each SimRetry that has been asked for */
};

typedef struct {
    SimDevice device;
    SimKernel kernel;
    Code *codes;
} LaunchWorker;

void sim_abandon(SimDevice *worker, SimRetry retry)
{
    if (worker->launch.status) /* what follows the first reason may be its effect */
        return;
    worker->team->abandoned |= 1U << retry;
    worker->launch.status = SIM_CANNOT_RUN;
}

void worker_meets_schedule(SimDevice *worker)
{
    if (!worker->team->follows_schedule)
        sim_abandon(worker, SIM_TRY_ON_ONE_CORE);
}

void sim_hold_other_workers(SimDevice *worker)
{
    worker->team->holds = true;
}

bool sim_fork_nothing(void *self, SimDevice *worker)
{
    (void)self, (void)worker;
    return true;
}

static bool needs_fork(const SimListener *events)
{
    return events->instruction || events->access || events->constant_read || events->barrier ||
           events->warp_sync || events->exchange || events->shuffle || events->vote;
}

static bool may_run_in_parallel(const SimDevice *device)
{
    const SimLaunchInfo *info = &device->launch.info;
    if (device->launch.status || info->can_hand_off || info->launch.cooperative ||
        device->config.profiles || device->config.schedule.order == SIM_LOCKSTEP ||
        device->config.schedule.order == SIM_STARVING ||
        info->blocks < device->config.parallel_threads / info->threads)
        return false;
    bool any_forks = false;
    for (size_t i = 0; i < device->listeners.count; i++) {
        const SimListener *events = device->listeners.items[i].events;
        if (!events->fork && needs_fork(events))
            return false;
        any_forks |= events->fork != NULL;
    }
    return any_forks;
}

/* Steps cache things as they run, so a worker prepares its own. */
static void copy_codes(LaunchWorker *worker, const SimDevice *device)
{
    worker->codes = xcalloc(device->codes.count, sizeof(Code));
    for (size_t i = 0; i < device->codes.count; i++) {
        const Code *code = device->codes.items[i];
        worker->codes[i] =
            (Code){code->function, code->module, code->index,
                   code->definition ? &worker->codes[code->definition->index] : NULL};
        LIST_PUSH(worker->device.codes, &worker->codes[i]);
    }
    worker->kernel = *device->launch.info.launch.kernel;
    worker->kernel.code = &worker->codes[worker->kernel.code->index];
    worker->device.launch.info.launch.kernel = &worker->kernel;
}

static void forward_progress(void *self, uint64_t own_blocks)
{
    SimDevice *worker = self;
    Team *team = worker->team;
    if (pthread_equal(pthread_self(), team->caller)) {
        EMIT(team->device, progress, team->follows_schedule ? own_blocks : team->blocks_done);
        if (team->device->launch.status)
            sim_abandon(worker, SIM_RUN_IN_ORDER);
    }
    if (team->abandoned)
        worker->launch.status = SIM_CANNOT_RUN;
}

static void worker_init(LaunchWorker *worker, Team *team, UndoLog *undo)
{
    static const SimListener listener = {.progress = forward_progress};
    const SimDevice *device = team->device;
    SimDevice *copy = &worker->device;
    *copy = *device;
    copy->team = team;
    copy->undo = undo;
    if (!team->follows_schedule)
        copy->config.schedule = (SimSchedule){SIM_ASCENDING};
    copy->schedule_dependent = false;
    copy->origin_count = FIRST_ORIGIN;
    copy->sites = copy->origins_by_key = (Map){0};
    copy->arena = (Arena){0};
    copy->listeners.items = NULL;
    copy->codes.items = NULL;
    copy->listeners.count = copy->listeners.capacity = copy->codes.count = copy->codes.capacity = 0;
    copy_codes(worker, device);
    sim_listen(copy, &listener, copy);
}

/* Returns false if a listener must hear this launch in order. */
static bool fork_listeners(const SimDevice *device, SimDevice *worker)
{
    for (size_t i = 0; i < device->listeners.count; i++) {
        Subscription listener = device->listeners.items[i];
        if (listener.events->fork && !listener.events->fork(listener.self, worker))
            return false;
    }
    return true;
}

static void run_blocks(SimDevice *worker, uint64_t first, uint64_t end)
{
    worker->launch.low = first;
    worker->launch.high = end;
    schedule_launch(worker);
    if (worker->launch.status && !worker->team->abandoned)
        worker->team->abandoned |= 1U << SIM_RUN_IN_ORDER;
}

static void run_batch(SimDevice *worker, uint64_t first, uint64_t end)
{
    for (uint64_t block = first; block < end && !worker->team->abandoned; block++)
        run_blocks(worker, block, block + 1);
    worker->team->blocks_done += end - first;
}

/* Most attempts that fail do so in the first block, and then no thread has been started. */
static void lead(SimDevice *worker)
{
    Team *team = worker->team;
    do {
        team->holds = false;
        uint64_t block = team->next_block++;
        run_batch(worker, block, block + 1);
    } while (team->holds && !team->abandoned && team->next_block < worker->launch.info.blocks);
}

static void work(void *item)
{
    SimDevice *worker = &((LaunchWorker *)item)->device;
    Team *team = worker->team;
    uint64_t blocks = worker->launch.info.blocks, first;
    while (!team->abandoned && (first = atomic_fetch_add(&team->next_block, team->batch)) < blocks)
        run_batch(worker, first, blocks - first < team->batch ? blocks : first + team->batch);
}

static void run_team(Team *team, LaunchWorker *workers, size_t count)
{
    if (team->follows_schedule) {
        run_blocks(&workers->device, 0, team->device->launch.info.blocks);
        return;
    }
    lead(&workers->device);
    if (!team->abandoned)
        parallel_for(workers, count, sizeof *workers, work);
}

static void keep_work(SimDevice *device, const SimDevice *worker)
{
    device->launch.work.instructions += worker->launch.work.instructions;
    device->clock = worker->clock;
    if (worker->schedule_dependent)
        sim_mark_schedule_dependent(device);
}

static void worker_finish(LaunchWorker *worker, bool kept)
{
    SimDevice *copy = &worker->device;
    launch_release(copy);
    EMIT(copy, join, kept);
    if (kept)
        keep_work(copy->team->device, copy);
    for (size_t i = 0; i < copy->codes.count; i++)
        frames_free(&worker->codes[i]);
    free(worker->codes);
    free((void *)copy->codes.items);
    free(copy->listeners.items);
    map_free(&copy->sites);
    map_free(&copy->origins_by_key);
    arena_free(&copy->arena);
}

/* Returns Team::abandoned. */
static unsigned attempt(SimDevice *device, bool follows_schedule)
{
    uint64_t blocks = device->launch.info.blocks;
    size_t cores = follows_schedule ? 1 : core_count();
    size_t wanted = cores < blocks ? cores : blocks, count = 0;
    uint64_t batch = blocks / wanted / BATCHES_PER_WORKER + 1;
    Team team = {device, pthread_self(), follows_schedule,
                 batch < LARGEST_BATCH ? batch : LARGEST_BATCH};
    UndoLog *undo = undo_create(device);
    LaunchWorker *workers = xcalloc(wanted, sizeof *workers);
    for (; count < wanted && !team.abandoned; count++) {
        worker_init(&workers[count], &team, undo);
        if (!fork_listeners(device, &workers[count].device))
            team.abandoned = 1U << SIM_RUN_IN_ORDER;
    }
    if (!team.abandoned)
        run_team(&team, workers, count);
    unsigned abandoned = team.abandoned;
    for (size_t i = 0; i < count; i++)
        worker_finish(&workers[i], !abandoned);
    free(workers);
    (abandoned ? undo_roll_back : undo_commit)(undo);
    return abandoned;
}

bool launch_in_parallel(SimDevice *device)
{
    if (!may_run_in_parallel(device))
        return false;
    unsigned asked = 0;
    do {
        unsigned abandoned = attempt(device, asked & 1U << SIM_TRY_ON_ONE_CORE);
        if (!abandoned)
            return true;
        asked |= abandoned;
    } while (!(asked & 1U << SIM_RUN_IN_ORDER));
    return false;
}
