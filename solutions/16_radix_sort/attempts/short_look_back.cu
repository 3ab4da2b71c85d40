// passes: 0
// stage 1: wrong-result says "n = 1073741823" says "must continue until it finds a prefix"
// from: match_any.cu
// replace: other >= 0 && word
//    with: other >= 0 && tile - other <= 100000 && word
