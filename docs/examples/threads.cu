// How a launch is cut up. To run it: ./synclab check docs/examples/threads.cu
#include <stdio.h>

// The first lane of each warp says where it stands.
__global__ void where_am_i(void)
{
    int t = threadIdx.x;
    int warp = t / 32, lane = t % 32;
    int i = blockIdx.x * blockDim.x + t;

    if (lane == 0)
        printf("block %d, warp %d starts at thread %2d, which has element %3d\n", blockIdx.x, warp,
               t, i);
}

int main(void)
{
    where_am_i<<<2, 80>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
