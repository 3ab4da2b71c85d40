// passes: 0
// stage 1: compile-error says "too much static shared memory" at "__shared__ uint4 quads"
// from: 3_large_tiles.cu
// replace: ROWS = 24
//    with: ROWS = 32
// replace: quads[row]
//    with: quads[row][threadIdx.x]
// replace: uint4 quads[ROWS];
//    with: __shared__ uint4 quads[ROWS][THREADS];
