// Three ways to order a write before a read. To run it: ./synclab check docs/examples/ordering.cu
#include <assert.h>

#define THREADS 64

// One block reverses an array.
__global__ void reverse(int *values)
{
    __shared__ int tile[THREADS];
    int t = threadIdx.x;

    tile[t] = values[t];
    __syncthreads(); // each thread reads an element that a thread of the other warp wrote
    values[t] = tile[THREADS - 1 - t];
}

// Threads 0 and 1 trade values, as do 2 and 3, and so on.
__global__ void swap_pairs(int *values)
{
    int t = threadIdx.x;

    int other = values[t ^ 1];
    __syncwarp(); // the partner, a lane of this warp, has read values[t] before it is overwritten
    values[t] = other;
}

__device__ int message, ready;

// Block 0 leaves a message. Block 1 takes it if it is there, and does not wait if it is not.
__global__ void hand_off(int *received)
{
    if (blockIdx.x == 0) {
        message = 42;
        __threadfence(); // release: the message is written before the flag
        atomicExch(&ready, 1);
    } else if (atomicAdd(&ready, 0) == 1) {
        __threadfence(); // acquire: the message is read after the flag
        *received = message;
    } else {
        *received = -1;
    }
}

int main(void)
{
    int *values;
    cudaMallocManaged(&values, THREADS * sizeof(int));
    for (int i = 0; i < THREADS; i++)
        values[i] = i;

    reverse<<<1, THREADS>>>(values);
    swap_pairs<<<1, THREADS>>>(values);
    cudaDeviceSynchronize();
    for (int i = 0; i < THREADS; i++)
        assert(values[i] == THREADS - 1 - (i ^ 1));

    hand_off<<<2, 1>>>(values);
    cudaDeviceSynchronize();
    assert(values[0] == 42 || values[0] == -1);
    return cudaFree(values) != cudaSuccess;
}
