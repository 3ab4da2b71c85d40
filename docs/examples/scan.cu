// A scan, and what it is good for. To run it: ./synclab check docs/examples/scan.cu
#include <assert.h>
#include <stdio.h>

#define THREADS 8

// On one processor: fills `sums` with the exclusive scan, and returns the reduction.
int scan_in_order(const int *values, int n, int *sums)
{
    int total = 0;
    for (int i = 0; i < n; i++) {
        sums[i] = total;
        total += values[i];
    }
    return total;
}

// Returns the sum of `value` over the block's earlier threads. All of them must call it.
__device__ int scan_by_doubling(int value)
{
    __shared__ int tile[THREADS];
    int t = threadIdx.x;

    int sum = value;
    for (int gap = 1; gap < THREADS; gap *= 2) {
        tile[t] = sum;
        __syncthreads(); // every sum is written before another thread reads it
        if (t >= gap)
            sum += tile[t - gap];
        __syncthreads(); // and read before the next step overwrites it
    }
    return sum - value;
}

// Packs the odd values together, in order. Each goes to the place that the scan gives it.
__global__ void keep_odd(const int *values, int *kept)
{
    int value = values[threadIdx.x];
    int place = scan_by_doubling(value % 2);
    if (value % 2)
        kept[place] = value;
}

int main(void)
{
    int values[THREADS] = {3, 1, 4, 1, 5, 9, 2, 6}, odd[THREADS], places[THREADS], kept[THREADS];
    int *device;
    cudaMalloc(&device, 2 * sizeof values);
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    keep_odd<<<1, THREADS>>>(device, device + THREADS);

    for (int i = 0; i < THREADS; i++)
        odd[i] = values[i] % 2;
    int count = scan_in_order(odd, THREADS, places);
    cudaMemcpy(kept, device + THREADS, count * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < THREADS; i++)
        assert(!odd[i] || kept[places[i]] == values[i]);
    for (int i = 0; i < count; i++)
        printf("%d%c", kept[i], i + 1 < count ? ' ' : '\n');
    return cudaFree(device) != cudaSuccess;
}
