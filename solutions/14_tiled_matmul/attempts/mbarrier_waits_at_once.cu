// passes: 3
// stage 4: budget says "beside the arithmetic"
// One mbarrier wait a step, but it is for the copies that have just started.
// from: arrival_barriers.cu
// replace: int step = -1, next = 0; step < steps; step = next++) {\n        __syncthreads();
//    with: int step = (__syncthreads(), 0), next = 0; step < steps; step = ++next) {
