// passes: 2
// stage 3: wrong-result says "n = 1073741823" says "must continue until it finds a prefix"
// from: one_value_a_thread.cu
// replace: other >= 0; other--
//    with: other >= 0 && tile - other <= 1000000; other--
