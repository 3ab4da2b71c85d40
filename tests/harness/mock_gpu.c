/* A lab's program for a "GPU" whose memory is the host's: the real agent, the few runtime calls
 * that it makes, and a function that adds up each column of an image. */
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/driver.h"
#include "runtime/session.h"

static cudaError_t last_error;

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    enum { MEMORY = 200 << 20 };
    *devPtr = size < MEMORY ? sparse_alloc(size) : NULL;
    return *devPtr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    (void)kind;
    memcpy(dst, src, count);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    memset(devPtr, value, count);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags)
{
    (void)ptr, (void)size, (void)flags;
    return cudaErrorNotSupported;
}

/* Only `bench` makes the next five calls, and this card cannot time. */
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    (void)attr, (void)device;
    *value = 0;
    return cudaErrorNotSupported;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    (void)stream;
    return cudaMemset(devPtr, value, count);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = NULL;
    return cudaErrorNotSupported;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    (void)event, (void)stream;
    return cudaErrorNotSupported;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    (void)start, (void)end;
    *ms = 0;
    return cudaErrorNotSupported;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    return last_error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorMemoryAllocation ? "out of memory" : "illegal address";
}

/* It works in place, so a run is right only if the input was restored before it. */
static void add_columns(char *image, uint64_t width, uint64_t height, uint64_t pitch,
                        uint32_t *sums)
{
    for (uint64_t y = 1; y < height; y++)
        for (uint64_t x = 0; x < width; x++)
            ((uint32_t *)image)[x] += ((uint32_t *)(image + y * pitch))[x];
    memcpy(sums, image, width * sizeof *sums);
}

/* The argument says what the third call does: "skip", "fault" or "exit". */
int main(int argc, char **argv)
{
    uint64_t a[SESSION_MAX_ARGUMENTS];
    for (int call = 1; synclab_next_call(a); call++) {
        const char *mishap = call == 3 && argc > 1 ? argv[1] : "";
        if (strcmp(mishap, "exit") == 0)
            return 0;
        if (strcmp(mishap, "fault") == 0)
            last_error = cudaErrorIllegalAddress;
        if (!*mishap)
            add_columns((char *)a[0], a[1], a[2], a[3], (uint32_t *)a[4]);
    }
    return 0;
}
