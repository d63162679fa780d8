/* Defines the function that the object of export_foreign.cpp calls. */
#include "total.h"

#include <stdio.h>
#include <stdlib.h>

int look_up(void *const *buffers, const int64_t *extents) {
  static const double table[] = {2, 3, 5};
  const int64_t *keys = buffers[0];
  double *values = buffers[1];
  for (int64_t i = 0; i < extents[0]; ++i) {
    if (keys[i] < 0 || keys[i] > 2)
      return -1;
    values[i] = table[keys[i]];
  }
  return 0;
}

int main(void) {
  int64_t keys[] = {1, 2};
  double result = 0;
  const void *in[] = {keys};
  void *out[] = {&result}, *scratch = malloc(total_SCRATCH_BYTES);
  const int status = total(in, out, scratch);
  printf("status %d, result %g\n", status, result);
  keys[0] = 0;
  printf("status %d\n", total(in, out, scratch));
  free(scratch);
}
