// Lab 14: a matrix product that keeps tiles of both inputs in shared memory.
#include <cuda_pipeline.h>

#define TILE 16

// Starts to copy the tile whose corner is at (top, left) of a matrix. The whole block calls this.
__device__ void load(float tile[TILE][TILE], const float *matrix, int rows, int columns, int top,
                     int left)
{
    int x = threadIdx.x, y = threadIdx.y;
    bool aligned = (size_t)matrix % 16 == 0 && columns % 4 == 0;

    if (aligned && top + TILE <= rows && left + TILE <= columns) {
        // Few wide copies cost less than many narrow ones, so the first threads take 4 floats each.
        int i = 4 * (y * TILE + x), row = i / TILE, column = i % TILE;
        if (row < TILE)
            __pipeline_memcpy_async(&tile[row][column],
                                    &matrix[(top + row) * columns + left + column], 16);
    } else if (top + y < rows && left + x < columns) {
        __pipeline_memcpy_async(&tile[y][x], &matrix[(top + y) * columns + left + x], 4);
    } else {
        tile[y][x] = 0;
    }
}

__global__ void multiply(const float *a, const float *b, float *c, int m, int k, int n)
{
    __shared__ __align__(16) float a_tile[2][TILE][TILE], b_tile[2][TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int row = top + y, column = left + x;
    float sum = 0;

    load(a_tile[0], a, m, k, top, 0);
    load(b_tile[0], b, k, n, 0, left);
    __pipeline_commit();

    for (int first = 0; first < k; first += TILE) {
        int now = first / TILE % 2;

        __pipeline_wait_prior(0); // this thread's own copies have arrived
        __syncthreads();          // this pair is loaded, and nobody still reads the other pair

        if (first + TILE < k) {
            load(a_tile[1 - now], a, m, k, top, first + TILE);
            load(b_tile[1 - now], b, k, n, first + TILE, left);
            __pipeline_commit();
        }
        for (int i = 0; i < TILE; i++)
            sum += a_tile[now][y][i] * b_tile[now][i][x];
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}

// Computes c = a * b, where a has m x k elements, b has k x n, and c has m x n. Each matrix lies in
// device memory, row after row.
void tiled_matmul(const float *a, const float *b, float *c, int m, int k, int n)
{
    dim3 blocks((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);

    multiply<<<blocks, dim3(TILE, TILE)>>>(a, b, c, m, k, n);
}
