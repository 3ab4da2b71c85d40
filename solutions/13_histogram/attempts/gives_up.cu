// passes: 2
// stage 3: wrong-result says "atomicCAS fail"
// from: 3_compare_and_swap.cu
// replace: while (beats(mine, seen.pair)) {
//    with: for (int tries = 0; tries < 10000 && beats(mine, seen.pair); tries++) {
