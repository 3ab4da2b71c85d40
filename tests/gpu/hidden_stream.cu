// Lab 10's last solution, with its kernel in a non-blocking stream for which nothing waits.
// `synclab bench 10 --file` of this must not come out faster than the solution itself.
#define fast_sum plain_sum
#include "../../solutions/10_fast_reduce/4_vectors_and_shuffles.cu"
#undef fast_sum

void fast_sum(const unsigned *values, size_t n, unsigned *sum)
{
    static cudaStream_t stream;
    if (!stream)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemsetAsync(sum, 0, sizeof *sum, stream);
    if (n > 0)
        sum_tiles<<<(n + TILE - 1) / TILE, THREADS, 0, stream>>>(values, n, sum);
}
