// passes: 2
// stage 3: wrong-result says "n = 1073741824"
// from: 3_compare_and_swap.cu
// replace:     offer(mine);
//    with:     mine.index = (float)mine.index;\n    offer(mine);
