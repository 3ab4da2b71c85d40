// passes: 2
// stage 3: wrong-result says "n = 1073741823" says "fits in its link"
// A count gets 29 bits, and the largest needs 30.
// from: 4_one_pass.cu
// replace: HAS_TOTAL = 1u << 30
//    with: HAS_TOTAL = 1u << 29
