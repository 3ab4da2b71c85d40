// Calls the function of lab 10 or 11 once, so that a whole program can be profiled. `compare` puts
// the lab's file before this one.
#include <stddef.h>

void fast_sum(const unsigned *values, size_t n, unsigned *sum);
void fast_scan(const unsigned *values, size_t n, unsigned *sums, unsigned long long *scratch);

int main(void)
{
    size_t n = 1 << 20;
    unsigned *values, *results;
    unsigned long long *scratch;
    cudaMalloc(&values, n * sizeof *values);
    cudaMalloc(&results, n * sizeof *results);
    cudaMalloc(&scratch, (n / 32 + 1024) * sizeof *scratch);
    cudaMemset(values, 1, n * sizeof *values);
#if LAB == 10
    fast_sum(values, n, results);
#else
    fast_scan(values, n, results, scratch);
#endif
    return cudaDeviceSynchronize() != cudaSuccess;
}
