/* Streams and events. All work is done in issue order before its call returns, which is one of the
 * orders that CUDA allows, so a stream is always idle and a recorded event is always complete.
 * ordering.c keeps track of which other orders there are.
 *
 * A handle is a place in one table, and is never reused, so that a stale one is always caught. */
#include "runtime/stub/stub.h"

enum {
    FIRST_HANDLE = 0x1000, ///< clear of NULL, cudaStreamLegacy and cudaStreamPerThread
    GREATEST_PRIORITY = -5,
    OPERATION_PICOSECONDS = 5000000,
    WORK_PICOSECONDS = 10,
};

typedef enum { DESTROYED, STREAM, EVENT } HandleKind;

typedef struct {
    HandleKind kind;
    unsigned flags;
    int priority;
    bool recorded;
    uint64_t picoseconds;
    Queue queue; ///< a stream's; for an event, the work that it was recorded after
} Handle;

static LIST(Handle) handles;
static uint64_t clock_picoseconds;
static bool has_streams;

void stub_advance_clock(uint64_t work)
{
    clock_picoseconds += OPERATION_PICOSECONDS + work * WORK_PICOSECONDS;
}

void stub_reset_streams(void)
{
    for (size_t i = 0; i < handles.count; i++)
        handles.items[i].kind = DESTROYED;
    stub_host_after_all();
}

static void *create(Handle handle)
{
    STUB_PUSH(handles, handle);
    return pointer_to(FIRST_HANDLE + handles.count - 1);
}

/* Fails the call and returns NULL if `pointer` is no live handle of that kind. */
static Handle *find(const void *pointer, HandleKind kind)
{
    static Handle default_stream = {.kind = STREAM};
    if (kind == STREAM && (uintptr_t)pointer <= (uintptr_t)cudaStreamPerThread)
        return &default_stream;
    size_t place = (uintptr_t)pointer - FIRST_HANDLE;
    if (place < handles.count && handles.items[place].kind == kind)
        return &handles.items[place];
    stub_fail(cudaErrorInvalidResourceHandle, "The %s was never created, or has been destroyed.",
              kind == STREAM ? "stream" : "event");
    return NULL;
}

static cudaError_t check(const void *pointer, HandleKind kind)
{
    return find(pointer, kind) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t stub_check_stream(cudaStream_t stream)
{
    return check(stream, STREAM);
}

static Queue *queue_of(cudaStream_t stream)
{
    return (uintptr_t)stream < FIRST_HANDLE ? NULL : &find(stream, STREAM)->queue;
}

StreamOrder stub_issue(cudaStream_t stream)
{
    return has_streams ? stub_queue_add(queue_of(stream)) : (StreamOrder){0};
}

void stub_wait_for(cudaStream_t stream)
{
    stub_host_after(stub_queue_after(queue_of(stream), (Past){0}));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
    BEGIN_CALL();
    if (leastPriority)
        *leastPriority = 0;
    if (greatestPriority)
        *greatestPriority = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int priority)
{
    BEGIN_CALL();
    NEED(pStream);
    if (flags & ~cudaStreamNonBlocking)
        return stub_fail(cudaErrorInvalidValue,
                         "The flags must be cudaStreamDefault or cudaStreamNonBlocking.");
    if (priority < GREATEST_PRIORITY)
        priority = GREATEST_PRIORITY;
    has_streams = true;
    *pStream = create((Handle){.kind = STREAM,
                               .flags = flags,
                               .priority = priority > 0 ? 0 : priority,
                               .queue = {.blocks = !(flags & cudaStreamNonBlocking)}});
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    BEGIN_CALL();
    return cudaStreamCreateWithPriority(pStream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    BEGIN_CALL();
    return cudaStreamCreateWithPriority(pStream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    BEGIN_CALL();
    if ((uintptr_t)stream < FIRST_HANDLE)
        return stub_fail(cudaErrorInvalidResourceHandle, "The default stream can't be destroyed.");
    TRY(check(stream, STREAM));
    find(stream, STREAM)->kind = DESTROYED;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned *flags)
{
    BEGIN_CALL();
    NEED(flags);
    TRY(check(hStream, STREAM));
    *flags = find(hStream, STREAM)->flags;
    return cudaSuccess;
}
PER_THREAD_TOO(cudaStreamGetFlags);

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int *priority)
{
    BEGIN_CALL();
    NEED(priority);
    TRY(check(hStream, STREAM));
    *priority = find(hStream, STREAM)->priority;
    return cudaSuccess;
}
PER_THREAD_TOO(cudaStreamGetPriority);

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long *streamId)
{
    BEGIN_CALL();
    NEED(streamId);
    *streamId = (uintptr_t)(hStream ? hStream : cudaStreamLegacy);
    return check(hStream, STREAM);
}
PER_THREAD_TOO(cudaStreamGetId);

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int *device)
{
    BEGIN_CALL();
    NEED(device);
    *device = 0;
    return check(hStream, STREAM);
}
PER_THREAD_TOO(cudaStreamGetDevice);

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *pCaptureStatus)
{
    BEGIN_CALL();
    NEED(pCaptureStatus);
    *pCaptureStatus = cudaStreamCaptureStatusNone;
    return check(stream, STREAM);
}
PER_THREAD_TOO(cudaStreamIsCapturing);

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    BEGIN_CALL();
    TRY(check(stream, STREAM));
    stub_wait_for(stream);
    return stub_synchronize();
}
PER_THREAD_TOO(cudaStreamSynchronize);

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    BEGIN_CALL();
    return cudaStreamSynchronize(stream);
}
PER_THREAD_TOO(cudaStreamQuery);

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    (void)flags;
    BEGIN_CALL();
    TRY(check(stream, STREAM));
    TRY(check(event, EVENT));
    stub_queue_after(queue_of(stream), find(event, EVENT)->queue.past);
    return cudaSuccess;
}
PER_THREAD_TOO(cudaStreamWaitEvent);

/* Says whether a callback may run, and with what status. The callback itself runs without the
 * lock, since it may wait for a thread that is making calls. */
static cudaError_t before_callback(const char *call, cudaStream_t stream, bool given,
                                   cudaError_t *status)
{
    LOCK_CALL_AS(call);
    TRY(stub_known_fault());
    NEED(given);
    TRY(check(stream, STREAM));
    stub_wait_for(stream); // since the callback may tell the host
    *status = stub_synchronize();
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    cudaError_t status = cudaSuccess;
    TRY(before_callback(__func__, stream, fn != NULL, &status));
    if (fn && status == cudaSuccess)
        fn(userData);
    return cudaSuccess;
}
PER_THREAD_TOO(cudaLaunchHostFunc);

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void *userData, unsigned flags)
{
    (void)flags;
    cudaError_t status = cudaSuccess;
    TRY(before_callback(__func__, stream, callback != NULL, &status));
    if (callback)
        callback(stream, status, userData);
    return cudaSuccess;
}
PER_THREAD_TOO(cudaStreamAddCallback);

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    BEGIN_CALL();
    NEED(event);
    if (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return stub_fail(cudaErrorInvalidValue, "The flags are not those of an event.");
    *event = create((Handle){.kind = EVENT, .flags = flags});
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    BEGIN_CALL();
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    BEGIN_CALL();
    TRY(check(event, EVENT));
    find(event, EVENT)->kind = DESTROYED;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    BEGIN_CALL();
    TRY(check(event, EVENT));
    TRY(check(stream, STREAM));
    stub_advance_clock(0);
    Handle *handle = find(event, EVENT);
    handle->recorded = true;
    handle->queue.past = stub_queue_after(queue_of(stream), (Past){0});
    handle->picoseconds = clock_picoseconds;
    return cudaSuccess;
}
PER_THREAD_TOO(cudaEventRecord);

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    (void)flags;
    BEGIN_CALL();
    return cudaEventRecord(event, stream);
}
PER_THREAD_TOO(cudaEventRecordWithFlags);

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    BEGIN_CALL();
    TRY(check(event, EVENT));
    stub_host_after(find(event, EVENT)->queue.past);
    return stub_synchronize();
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    BEGIN_CALL();
    return cudaEventSynchronize(event);
}

static cudaError_t time_of(cudaEvent_t event, double *milliseconds)
{
    TRY(check(event, EVENT));
    const Handle *handle = find(event, EVENT);
    if (!handle->recorded || (handle->flags & cudaEventDisableTiming))
        return stub_fail(cudaErrorInvalidResourceHandle,
                         "Both events must have been recorded with cudaEventRecord, and created "
                         "without cudaEventDisableTiming.");
    *milliseconds = (double)handle->picoseconds * 1e-9;
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    BEGIN_CALL();
    NEED(ms);
    double started = 0;
    double ended = 0;
    TRY(time_of(start, &started));
    TRY(time_of(end, &ended));
    *ms = (float)(ended - started);
    return cudaSuccess;
}

#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000 && !defined(cudaEventElapsedTime)
extern __typeof__(cudaEventElapsedTime) cudaEventElapsedTime_v2
    __attribute__((alias("cudaEventElapsedTime")));
#endif
