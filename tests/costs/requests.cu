// Makes one seeded request a launch, for Nsight Compute to count, and prints each as a line: its
// space, its kind, its size, and each lane's element, or -1 for a lane that takes no part.
#include <stdio.h>
#include <stdlib.h>

enum { REQUESTS = 300, ELEMENTS = 1024, LARGEST = 16 };
enum { READ, WRITE, UPDATE };

typedef struct {
    int element[32];
} Lanes;

__device__ uint4 global_memory[ELEMENTS];
__device__ unsigned result;

// Inline PTX, so that each access is one instruction, whatever the optimiser thinks of it.
#define ACCESS(space, constraint, at)                                                              \
    if (kind == UPDATE)                                                                            \
        asm volatile("atom." space ".add.u32 %0, [%1], %0;" : "+r"(x) : constraint(at));           \
    else if (kind == READ && size == 1)                                                            \
        asm volatile("ld." space ".u8 %0, [%1];" : "=r"(x) : constraint(at));                      \
    else if (kind == READ && size == 4)                                                            \
        asm volatile("ld." space ".u32 %0, [%1];" : "=r"(x) : constraint(at));                     \
    else if (kind == READ && size == 8)                                                            \
        asm volatile("ld." space ".v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : constraint(at));   \
    else if (kind == READ)                                                                         \
        asm volatile("ld." space ".v4.u32 {%0, %1, %2, %3}, [%4];"                                 \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                                          \
                     : constraint(at));                                                            \
    else if (size == 1)                                                                            \
        asm volatile("st." space ".u8 [%1], %0;" ::"r"(x), constraint(at));                        \
    else if (size == 4)                                                                            \
        asm volatile("st." space ".u32 [%1], %0;" ::"r"(x), constraint(at));                       \
    else if (size == 8)                                                                            \
        asm volatile("st." space ".v2.u32 [%1], {%0, %0};" ::"r"(x), constraint(at));              \
    else                                                                                           \
        asm volatile("st." space ".v4.u32 [%1], {%0, %0, %0, %0};" ::"r"(x), constraint(at))

template <int size>
__global__ void request(bool shared, int kind, __grid_constant__ const Lanes lanes, bool never)
{
    extern __shared__ uint4 shared_memory[];
    int offset = lanes.element[threadIdx.x] * size;
    unsigned x = threadIdx.x + 1, y = 0, z = 0, w = 0;
    if (offset >= 0 && shared) {
        ACCESS("shared", "r", (unsigned)__cvta_generic_to_shared(shared_memory) + offset);
    } else if (offset >= 0) {
        ACCESS("global", "l", __cvta_generic_to_global(global_memory) + offset);
    }
    if (never)
        result = x + y + z + w;
}

static int pick(int count)
{
    static unsigned long long state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % count);
}

// Strides or scattered elements; some lanes may copy a neighbour's, and some may stay out.
static Lanes draw_lanes(void)
{
    static const int strides[] = {0, 1, 1, 1, 2, 3, 4, 8, 16, 17, 32};
    int stride = strides[pick(11)], period = 32 >> pick(2) * pick(5), first = pick(2) * pick(9);
    int scatter = pick(3) ? 0 : 2 << pick(9), twin = pick(2) << pick(2) * pick(4);
    int twins_below = pick(4) ? 32 : 8 << pick(2), taking_part = pick(3) ? 32 : 1 + pick(32);
    int absent = pick(5) ? 0 : 1 + pick(3);
    Lanes lanes;
    for (int lane = 0; lane < 32; lane++) {
        int source = lane < twins_below ? lane & ~twin : lane;
        int packed = twin ? source / (2 * twin) * twin + source % twin : source;
        int own = scatter ? pick(scatter) : first + packed % period * stride;
        lanes.element[lane] = source < lane ? lanes.element[source] : own;
    }
    for (int lane = 1; lane < 32; lane++)
        if (lane >= taking_part || pick(4) < absent)
            lanes.element[lane] = -1;
    return lanes;
}

int main(void)
{
    static const int sizes[] = {1, 4, 8, 8, 16, 16, 16};
    static const char *const kinds[] = {"read", "write", "update"};
    for (int i = 0; i < REQUESTS; i++) {
        bool shared = pick(7);
        int kind = pick(12) ? pick(3) / 2 : UPDATE, size = kind == UPDATE ? 4 : sizes[pick(7)];
        Lanes lanes = draw_lanes();
        auto kernel = size == 1   ? request<1>
                      : size == 4 ? request<4>
                      : size == 8 ? request<8>
                                  : request<16>;
        kernel<<<1, 32, ELEMENTS * LARGEST>>>(shared, kind, lanes, false);
        printf("%s %s %d", shared ? "shared" : "global", kinds[kind], size);
        for (int lane = 0; lane < 32; lane++)
            printf(" %d", lanes.element[lane]);
        printf("\n");
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
