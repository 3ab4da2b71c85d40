// passes: 2
// stage 3: wrong-result says "nearly all odd"
// A float holds whole numbers exactly only up to 2^24.
// from: 3_ballot.cu
// replace: unsigned carry = carries[
//    with: float carry = carries[
