#include "judge/gpu/gpu_trial.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "judge/gpu/agent/protocol.h"
#include "lab/compare.h"
#include "runtime/process/process.h"

typedef struct {
    Child child;
    char *staging;
    Text *output;
    uint64_t *addresses; ///< by Buffer::index
    uint64_t *backups;   ///< of the first contents, on the device; 0 where there is none
    unsigned turn;       ///< which of the timed plans is in use, each with its own backups
    float milliseconds;  ///< of the latest timed request
    char *failure;       ///< why the process can do no more
} Agent;

/* Does nothing after a failure. Returns the reply's address. */
static uint64_t ask(Agent *agent, AgentRequest request)
{
    if (agent->failure)
        return 0;
    AgentReply reply = {0};
    send(agent->child.fds[CHILD_CHANNEL], &request, sizeof request, MSG_NOSIGNAL);
    ProcessEvent event = process_wait(&agent->child, GPU_SECONDS, agent->output);
    if (event == PROCESS_TIMED_OUT)
        agent->failure = xformat("it does not finish in %d s", GPU_SECONDS);
    else if (event == PROCESS_ENDED ||
             recv(agent->child.fds[CHILD_CHANNEL], &reply, sizeof reply, 0) != sizeof reply)
        agent->failure = xstrdup("the program ends before the function returns");
    else if (reply.error[0])
        agent->failure = xformat("CUDA reports \"%.*s\"", (int)sizeof reply.error, reply.error);
    if (request.timed)
        agent->milliseconds = reply.milliseconds;
    return reply.address;
}

/* The next piece of a buffer that fits the staging area: some whole rows, or part of one. */
static AgentRequest next_piece(const Agent *agent, const Buffer *buffer, uint64_t done)
{
    uint64_t row_bytes = buffer_row_bytes(buffer);
    uint64_t rows = buffer->rows;
    if (buffer->pitch == row_bytes) {
        row_bytes *= rows;
        rows = 1;
    }
    uint64_t row = done / row_bytes;
    uint64_t column = done % row_bytes;
    AgentRequest piece = {.address = agent->addresses[buffer->index] +
                                     buffer_row_offset(buffer, row) + column,
                          .size = row_bytes - column,
                          .rows = row_bytes > AGENT_STAGING_BYTES ? 1 : rows - row,
                          .pitch = buffer->pitch};
    if (piece.size > AGENT_STAGING_BYTES)
        piece.size = AGENT_STAGING_BYTES;
    if (piece.rows > AGENT_STAGING_BYTES / piece.size)
        piece.rows = AGENT_STAGING_BYTES / piece.size;
    return piece;
}

/* Uploads the buffer's first contents, or with a comparison, downloads what it has not seen. */
static void transfer(Agent *agent, const Buffer *buffer, Comparison *comparison)
{
    uint64_t count = comparison ? expected_count(comparison->expectation) : buffer->count;
    uint64_t total = count * element_size(buffer->type);
    uint64_t done = comparison ? comparison->seen * element_size(buffer->type) : 0;
    while (done < total && !agent->failure) {
        AgentRequest piece = next_piece(agent, buffer, done);
        if (piece.size > total - done) // a sanitizer would blame the student for reading the rest
            piece.size = total - done;
        uint64_t size = piece.rows * piece.size;
        piece.command = comparison ? AGENT_DOWNLOAD : AGENT_UPLOAD;
        if (!comparison)
            memcpy(agent->staging, (const char *)buffer->data + done, size);
        ask(agent, piece);
        if (comparison)
            compare_next(comparison, agent->staging, size);
        done += size;
    }
}

static AgentRequest request_about(const Buffer *buffer, AgentCommand command, uint64_t address)
{
    return (AgentRequest){.command = command,
                          .address = address,
                          .size = buffer_allocation_size(buffer),
                          .on_host = buffer->place != ON_DEVICE,
                          .pinned = buffer->place == ON_HOST_PINNED,
                          .is_result = !buffer->input};
}

static void copy(Agent *agent, const Buffer *buffer, uint64_t to, uint64_t from)
{
    AgentRequest request = request_about(buffer, AGENT_COPY, to);
    request.source = from;
    ask(agent, request);
}

static uint64_t *backup_of(const Agent *agent, const Buffer *buffer)
{
    return &agent->backups[buffer->index * GPU_TIMED_PLANS + agent->turn];
}

/* Gives a buffer its first contents, from the second time on out of a copy on the device. */
static void reset_buffer(Agent *agent, const Buffer *buffer, bool poison, bool again)
{
    uint64_t *address = &agent->addresses[buffer->index];
    uint64_t *backup = backup_of(agent, buffer);
    if (*backup) {
        copy(agent, buffer, *address, *backup);
        return;
    }
    if (!*address)
        *address = ask(agent, request_about(buffer, AGENT_ALLOCATE, 0));
    if (poison)
        ask(agent, request_about(buffer, AGENT_POISON, *address));
    if (buffer->data)
        transfer(agent, buffer, NULL);
    if (buffer->data && again) {
        *backup =
            ask(agent, (AgentRequest){AGENT_ALLOCATE, .size = buffer_allocation_size(buffer)});
        copy(agent, buffer, *backup, *address);
    }
}

/* False if the device cannot hold the plan, and the tally then says so. */
static bool reset_buffers(Agent *agent, const Plan *plan, bool poison, bool again, GpuCase *tally)
{
    for (size_t i = 0; i < plan->buffers.count; i++)
        reset_buffer(agent, plan->buffers.items[i], poison, again);
    if (agent->failure)
        tally->skipped = xformat("its buffers could not be set up: %s", agent->failure);
    return !agent->failure;
}

/* How much of what a call must leave is read back. */
typedef enum { READ_ALL, READ_RESULTS, READ_ENDS } Reading;

static char *read_back(Agent *agent, const Expectation *expectation, Reading reading)
{
    enum { END = 4096 };
    const Buffer *buffer = expectation->buffer;
    Comparison comparison = {.expectation = expectation};
    if (reading == READ_ENDS && expected_count(expectation) > END && !expectation->any_order)
        comparison.seen = expected_count(expectation) - END;
    uint64_t passed_over = comparison.seen;
    if (reading == READ_ALL || expectation->values)
        transfer(agent, buffer, &comparison);
    comparison.seen -= passed_over;
    map_free(&comparison.awaited); // the transfer may have failed halfway
    return agent->failure ? xstrdup(agent->failure) : comparison_fault(&comparison);
}

static char *make_call(Agent *agent, const Call *call, Reading reading, bool timed)
{
    AgentRequest request = {.command = AGENT_CALL, .timed = timed};
    call_arguments(call, agent->addresses, request.arguments);
    ask(agent, request);
    char *fault = xstrdup(agent->failure);
    for (size_t i = 0; i < call->expectations.count && !fault; i++)
        fault = read_back(agent, &call->expectations.items[i], reading);
    return fault;
}

void gpu_count_run(GpuCase *tally, char *fault)
{
    tally->runs++;
    tally->wrong += fault != NULL;
    if (tally->fault)
        free(fault);
    else
        tally->fault = fault;
}

static void run_plan(Agent *agent, const Plan *plan, unsigned repeat, bool poison, GpuCase *tally)
{
    for (unsigned run = 0; run < repeat && !agent->failure; run++) {
        if (!reset_buffers(agent, plan, poison, repeat > 1, tally))
            return;
        char *fault = NULL;
        Reading reading = run == 0 ? READ_ALL : READ_RESULTS;
        for (size_t i = 0; i < plan->calls.count && !fault; i++)
            fault = in_call(make_call(agent, &plan->calls.items[i], reading, false), i);
        gpu_count_run(tally, fault);
    }
}

/* Needs close_agent() afterwards, even if it fails. */
static bool open_agent(Agent *agent, char *const *argv, const Plan *plan, GpuCase *tally)
{
    agent->child = (Child){.fds = {-1, -1, -1}, .lifeline = -1};
    agent->staging = MAP_FAILED;
    agent->addresses = xcalloc(plan->buffers.count + 1, sizeof(uint64_t));
    agent->backups = xcalloc(GPU_TIMED_PLANS * plan->buffers.count + 1, sizeof(uint64_t));
    int memory = memfd_create("staging", MFD_CLOEXEC);
    if (memory >= 0 && ftruncate(memory, AGENT_STAGING_BYTES) == 0)
        agent->staging =
            mmap(NULL, AGENT_STAGING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    int error = agent->staging == MAP_FAILED ? errno : child_start(&agent->child, argv, memory);
    close_fd(&memory);
    if (error)
        tally->skipped = xformat("cannot run %s: %s", argv[0], strerror(error));
    return !error;
}

/* A sanitizer prints its summary only if the program ends by itself. */
static void stop_agent(Agent *agent)
{
    enum { GRACE_SECONDS = 20 };
    AgentRequest quit = {.command = AGENT_QUIT};
    send(agent->child.fds[CHILD_CHANNEL], &quit, sizeof quit, MSG_NOSIGNAL);
    process_wait(&agent->child, GRACE_SECONDS, agent->output);
}

static void close_agent(Agent *agent)
{
    process_close(&agent->child, agent->output);
    if (agent->staging != MAP_FAILED)
        munmap(agent->staging, AGENT_STAGING_BYTES);
    free(agent->addresses);
    free(agent->backups);
    free(agent->failure);
}

void gpu_trial(char *const *argv, const Plan *plan, unsigned repeat, bool poison, GpuCase *tally,
               Text *output)
{
    Agent agent = {.output = output};
    if (open_agent(&agent, argv, plan, tally)) {
        run_plan(&agent, plan, repeat, poison, tally);
        stop_agent(&agent);
    }
    close_agent(&agent);
}

const Buffer *timed_input(const Plan *plan)
{
    const Buffer *largest = NULL;
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const Buffer *buffer = plan->buffers.items[i];
        if (buffer->input &&
            (!largest || buffer_allocation_size(buffer) > buffer_allocation_size(largest)))
            largest = buffer;
    }
    return largest;
}

/* From the input's backup to the input itself, once that is junk. */
static char *make_timed_copy(Agent *agent, const Buffer *input, Reading reading)
{
    AgentRequest request = {.command = AGENT_POISON,
                            .address = agent->addresses[input->index],
                            .source = *backup_of(agent, input),
                            .size = buffer_allocation_size(input)};
    ask(agent, request);
    request.command = AGENT_COPY;
    request.timed = true;
    ask(agent, request);
    return read_back(agent, &(Expectation){.buffer = input, .values = input->data}, reading);
}

static void time_runs(Agent *agent, GpuTiming *timing)
{
    unsigned last = GPU_WARM_UP_RUNS + timing->runs - 1;
    for (unsigned run = 0; run <= last && !timing->tally.fault; run++) {
        agent->turn = run % GPU_TIMED_PLANS;
        const Plan *plan = &timing->plans[agent->turn];
        if (!reset_buffers(agent, plan, true, true, &timing->tally))
            return;
        Reading reading = run == 0 ? READ_ALL : run == last ? READ_RESULTS : READ_ENDS;
        char *fault = timing->copy ? make_timed_copy(agent, timed_input(plan), reading)
                                   : make_call(agent, &plan->calls.items[0], reading, true);
        gpu_count_run(&timing->tally, in_call(fault, run));
        if (run >= GPU_WARM_UP_RUNS)
            timing->microseconds[run - GPU_WARM_UP_RUNS] = 1000.0 * agent->milliseconds;
    }
}

static bool all_results_on_host(const Call *call)
{
    for (size_t i = 0; i < call->expectations.count; i++)
        if (call->expectations.items[i].values &&
            call->expectations.items[i].buffer->place == ON_DEVICE)
            return false;
    return true;
}

/* A function whose results are on the host has waited for them when it returns. The timer then
 * misses nothing, so its streams may stay as it made them. */
void gpu_time(const char *program, GpuTiming *timing)
{
    char *script = all_results_on_host(timing->plans[0].calls.items) ? "exec \"$0\""
                                                                     : AGENT_TIMED_VARIABLE
                       "=1 exec \"$0\"";
    char *const argv[] = {"/bin/sh", "-c", script, (char *)program, NULL};
    Text output = {0};
    Agent agent = {.output = &output};
    if (open_agent(&agent, argv, &timing->plans[0], &timing->tally))
        time_runs(&agent, timing);
    close_agent(&agent);
    free(output.chars);
}
