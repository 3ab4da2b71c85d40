// A fault of each kind. To run one: ./synclab check docs/examples/faults.cu -- race
#include <stdio.h>
#include <string.h>

#define THREADS 64

// Moves each value one place to the left, and the first to the end.
__global__ void rotate(int *values)
{
    int t = threadIdx.x;
    values[t] = values[(t + 1) % THREADS];
}

// Threads with a value store it, and the rest store a zero. Then each takes its mirror image.
__global__ void mirror(int *values, int n)
{
    __shared__ int tile[THREADS];
    int t = threadIdx.x;
    if (t < n) {
        tile[t] = values[t];
        __syncthreads();
    } else {
        tile[t] = 0;
        __syncthreads();
    }
    values[t] = tile[THREADS - 1 - t];
}

// Gives each of the first n lanes the sum of their values.
__global__ void share_total(int *values, int n)
{
    int lane = threadIdx.x;
    if (lane <= n)
        values[lane] = __reduce_add_sync((1u << n) - 1, values[lane]);
}

// Stores the step from each value to the next.
__global__ void differences(const int *values, int n, int *steps)
{
    int i = threadIdx.x;
    if (i < n)
        steps[i] = values[i + 1] - values[i];
}

// Counts the values that are zero.
__global__ void count_zeroes(const int *values)
{
    __shared__ int count;
    if (values[threadIdx.x] == 0)
        atomicAdd(&count, 1);
    __syncthreads();
    if (threadIdx.x == 0)
        printf("%d zeroes\n", count);
}

__device__ int started;

// Every block waits until the last one has started.
__global__ void wait_for_last(void)
{
    if (threadIdx.x == 0 && blockIdx.x == gridDim.x - 1)
        atomicExch(&started, 1);
    while (threadIdx.x == 0 && atomicAdd(&started, 0) == 0) {
    }
    __syncthreads();
}

__device__ int arrived;

// Every block waits until all have started.
__global__ void roll_call(void)
{
    if (threadIdx.x == 0) {
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < gridDim.x) {
        }
    }
    __syncthreads();
}

// Launches a thread for each value.
void launch_wide(int *values, int n, int *steps)
{
    differences<<<1, n>>>(values, n - 1, steps);
}

// `values` comes from cudaMalloc.
void print_first(const int *values)
{
    printf("%d\n", values[0]);
}

// Starts to build a CUDA graph.
void make_graph(void)
{
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    int numbers[THREADS], *values, *steps;
    for (int i = 0; i < THREADS; i++)
        numbers[i] = i;
    cudaMalloc(&values, sizeof numbers);
    cudaMalloc(&steps, sizeof numbers);
    cudaMemcpy(values, numbers, sizeof numbers, cudaMemcpyHostToDevice);

    if (strcmp(fault, "race") == 0)
        rotate<<<1, THREADS>>>(values);
    else if (strcmp(fault, "barrier-divergence") == 0)
        mirror<<<1, THREADS>>>(values, 40);
    else if (strcmp(fault, "warp-mask") == 0)
        share_total<<<1, 32>>>(values, 20);
    else if (strcmp(fault, "out-of-bounds") == 0)
        differences<<<1, THREADS>>>(values, THREADS, steps);
    else if (strcmp(fault, "uninitialized") == 0)
        count_zeroes<<<1, THREADS>>>(values);
    else if (strcmp(fault, "deadlock") == 0)
        roll_call<<<265, 1024>>>();
    else if (strcmp(fault, "lucky-order") == 0)
        wait_for_last<<<265, 1024>>>();
    else if (strcmp(fault, "api-error") == 0)
        launch_wide(values, 2000, steps);
    else if (strcmp(fault, "crash") == 0)
        print_first(values);
    else if (strcmp(fault, "unsupported") == 0)
        make_graph();
    else
        puts("Name a fault after --, such as race. The end of this file lists them.");
    cudaDeviceSynchronize();
    return 0;
}
