// passes: 0
// stage 1: out-of-bounds says "misaligned" says "skews 0 and 2"
// case "n = 32771, skews 2 and 2": out-of-bounds says "misaligned"
// case "n = 200003": uninitialized at "ld.relaxed"
// Other faults share this file's two builds, and each shows in a case of its own: equal skews pass
// for alignment, and too few links are cleared.
// from: 3_large_tiles.cu
// replace: ((size_t)values | (size_t)sums) % 16 == 0
//    with: ((size_t)values % 16 == 0 || (size_t)values % 16 == (size_t)sums % 16)
// replace: (1 + tiles) * sizeof(Link)
//    with: (1 + tiles) * sizeof(unsigned)
