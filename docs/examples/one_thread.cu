// Right, but no answer to lab 00. To run it: ./synclab check 0 --file docs/examples/one_thread.cu

__global__ void sum_alone(const int *values, int n, int *sum)
{
    int total = 0;
    for (int i = 0; i < n; i++)
        total += values[i];
    *sum = total;
}

void block_sum(const int *values, int n, int *sum)
{
    sum_alone<<<1, 1>>>(values, n, sum);
}
