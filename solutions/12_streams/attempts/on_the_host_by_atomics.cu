// passes: 0
// stage 1: budget says "on the device"
// from: on_the_host_by_kernel.cu
// replace: pinned[threadIdx.x] = prices[threadIdx.x];
//    with: atomicExch(&pinned[threadIdx.x], prices[threadIdx.x]);
