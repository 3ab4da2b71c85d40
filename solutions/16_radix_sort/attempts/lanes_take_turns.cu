// passes: 2
// stage 3: budget says "only one lane of a warp"
// from: 3_warp_ranking.cu
// replace: unsigned own_bit =
//    with: unsigned own = 0;\nTURNS\nreturn own;\nunsigned own_bit =
// replace: TURNS
//    with: for (int lane = 0; lane < 32; lane++) {\nTURN\n}
// replace: TURN
//    with: if (threadIdx.x % 32 == lane) own = atomicAdd(&next[digit], 1);\n__syncwarp();
