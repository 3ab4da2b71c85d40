// passes: all
// Every 16-byte store is four stores, as nvcc sometimes leaves it, and the links lie side by side.
// The atomic load is written in C++.
// from: 3_large_tiles.cu
// replace: SPACING = 4
//    with: SPACING = 1
// replace: if (whole)\n        *(uint4 *)&sums[i] = quad;\n    else
//    with:
// replace: enum { EMPTY,
//    with: #include <cuda/atomic>\nenum { EMPTY,
// replace: word = load_link(link);
//    with: word = LINK.load(cuda::memory_order_relaxed);
// replace: LINK.
//    with: cuda::atomic_ref<Link, cuda::thread_scope_device>(*link).
