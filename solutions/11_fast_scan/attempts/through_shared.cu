// passes: 1
// stage 2: budget says "reads many links at once" at "ld.relaxed"
// The textbook's way to coalesce: 4-byte accesses, and a tile that changes hands in shared memory.
// from: starter.cu
// replace: size_t first = (size_t)tile * TILE + threadIdx.x * ITEMS;
//    with: __shared__ unsigned staged[TILE];\nsize_t first = (size_t)tile * TILE;\nLOAD\nBARRIER
// replace: first + k < n ? values[first + k] : 0
//    with: staged[threadIdx.x * ITEMS + k]
// replace: if (first + k < n)\n            sums[first + k] = carry;
//    with: staged[threadIdx.x * ITEMS + k] = carry;
// replace: carry += items[k];\n    }
//    with: carry += items[k];\n}\nBARRIER\nSTORE
// replace: STORE
//    with: EACH_PLACE if (first + i < n) sums[first + i] = staged[i];
// replace: LOAD
//    with: EACH_PLACE staged[i] = first + i < n ? values[first + i] : 0;
// replace: EACH_PLACE
//    with: for (int i = threadIdx.x; i < TILE; i += THREADS)
// replace: BARRIER
//    with: __syncthreads();
