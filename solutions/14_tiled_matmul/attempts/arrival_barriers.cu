// passes: all
// Each pair of tiles has an mbarrier, which says when all threads' copies have arrived. Outside a
// matrix a thread loads the nearest element, and the inner loop stops at k.
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

enum { SIDE = 8 };

// Like cuda::aligned_size_t. A -G build keeps such a constant in global memory, and reads it there.
class Size
{
    size_t count;

  public:
    __device__ constexpr Size(size_t bytes) : count(bytes)
    {
    }
    __device__ size_t bytes() const
    {
        return count;
    }
};

__device__ void copy(float *to, const float *from, Size size)
{
    __pipeline_memcpy_async(to, from, size.bytes());
}

__global__ void pipelined(const float *a, const float *b, float *c, int m, int k, int n)
{
    __shared__ float tiles[2][2][SIDE][SIDE];
    __shared__ __mbarrier_t full[2];
    __mbarrier_token_t tokens[2];
    int x = threadIdx.x, y = threadIdx.y, steps = (k - 1) / SIDE + 1;
    int row = min((int)blockIdx.y * SIDE + y, m - 1),
        column = min((int)blockIdx.x * SIDE + x, n - 1);
    float sum = 0;

    if (y == 0 && x < 2)
        __mbarrier_init(&full[x], SIDE * SIDE);
    for (int step = -1, next = 0; step < steps; step = next++) {
        __syncthreads();
        if (next < steps) {
            const float *from_a = &a[row * k + min(next * SIDE + x, k - 1)];
            const float *from_b = &b[min(next * SIDE + y, k - 1) * n + column];
            copy(&tiles[next % 2][0][y][x], from_a, Size(sizeof(float)));
            copy(&tiles[next % 2][1][y][x], from_b, Size(sizeof(float)));
            __pipeline_arrive_on(&full[next % 2]);
            tokens[next % 2] = __mbarrier_arrive(&full[next % 2]);
        }
        while (step >= 0 && !__mbarrier_test_wait(&full[step % 2], tokens[step % 2]))
            continue;
        for (int i = 0; step >= 0 && i < SIDE && step * SIDE + i < k; i++)
            sum += tiles[step % 2][0][y][i] * tiles[step % 2][1][i][x];
    }
    if (blockIdx.y * SIDE + y < m && blockIdx.x * SIDE + x < n)
        c[row * n + column] = sum;
}

void tiled_matmul(const float *a, const float *b, float *c, int m, int k, int n)
{
    pipelined<<<dim3((n - 1) / SIDE + 1, (m - 1) / SIDE + 1), dim3(SIDE, SIDE)>>>(a, b, c, m, k, n);
}
