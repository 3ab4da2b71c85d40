// passes: 0
// stage 1: wrong-result says "n = 1073741823"
// Its scan has no third level, which only a large table needs.
// from: 2_eight_bits.cu
// replace: void scan(unsigned *array, int n)
//    with: void scan(unsigned *array, int n, int level = 1)
// replace: if (blocks == 1)
//    with: if (blocks == 1 || level == 2)
// replace: scan(array + n, blocks)
//    with: scan(array + n, blocks, level + 1)
