// passes: 0
// stage 1: wrong-result says "n = 1073741823" says "fits in its link"
// A count gets 29 bits, and the largest needs 30.
// from: match_any.cu
// replace: before += (unsigned)word;
//    with: before += word % (1 << 29);
