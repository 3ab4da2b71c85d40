// passes: 1
// stage 2: budget says "n = 9830400" says "stops at the first prefix"
// No tile publishes a prefix. The tiles are so large that a smaller input has too few to show it.
// from: 3_large_tiles.cu
// replace: THREADS = 128
//    with: THREADS = 256
// replace: ROWS = 24
//    with: ROWS = 30
// replace: HAS_PREFIX, carry + total
//    with: HAS_TOTAL, total
