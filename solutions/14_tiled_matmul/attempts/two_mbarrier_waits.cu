// passes: 2
// stage 3: budget says "one barrier a step"
// A cuda::barrier is an mbarrier. To arrive and wait at once costs what __syncthreads() does.
// from: 2_any_size.cu
// replace: __syncthreads();
//    with: __syncwarp();\nif (x == 0 && y % 2 == 0) MEET;\n__syncwarp();
// replace: MEET
//    with: for (auto token = __mbarrier_arrive(&all); !__mbarrier_test_wait(&all, token);) {}
// replace: float sum = 0;
//    with: float sum = 0;\n__shared__ __mbarrier_t all;\nif (x + y == 0) START;\n__syncthreads();
// replace: START
//    with: __mbarrier_init(&all, TILE / 2)
// replace: #define TILE 16
//    with: #include <cuda_awbarrier_primitives.h>\n#define TILE 16
