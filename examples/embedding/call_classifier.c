// Calls the exported classifier. It links neither tnp nor LLVM.
#include "classify.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>

int main(void) {
  static alignas(max_align_t) char scratch[classify_SCRATCH_BYTES];
  const float features[2] = {1, 2};
  float probabilities[3];
  if (classify((const void *[]){features}, (void *[]){probabilities}, scratch) != 0)
    return 1;
  printf("%.3f %.3f %.3f\n", probabilities[0], probabilities[1], probabilities[2]);
}
