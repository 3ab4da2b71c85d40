// passes: 0
// stage 1: out-of-bounds says "misaligned" says "skews 0 and 2"
// from: 3_large_tiles.cu
// replace: ((size_t)values | (size_t)sums)
//    with: (size_t)values
