// passes: all
// Every 16-byte store is four stores, as nvcc sometimes leaves it, and the tiles are as small as
// stage 3 allows. The atomic load is written in C++.
// from: 3_large_tiles.cu
// replace: ROWS = 24
//    with: ROWS = 16
// replace: if (whole)\n        *(uint4 *)&sums[i] = quad;\n    else
//    with:
// replace: enum { EMPTY,
//    with: #include <cuda/atomic>\nenum { EMPTY,
// replace: word = load_link(link);
//    with: word = LINK.load(cuda::memory_order_relaxed);
// replace: LINK.
//    with: cuda::atomic_ref<Link, cuda::thread_scope_device>(*link).
