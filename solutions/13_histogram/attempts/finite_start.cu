// passes: 2
// stage 3: wrong-result says "near -FLT_MAX"
// from: 3_compare_and_swap.cu
// replace: -INFINITY
//    with: -1e30f
