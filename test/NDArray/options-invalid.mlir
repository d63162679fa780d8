// The options that ndarray-jvp and ndarray-vectorize refuse.

// RUN: not tnp-opt %s -ndarray-jvp=arguments=2 2>&1 | FileCheck %s -check-prefix=NO-ARGUMENT
// RUN: not tnp-opt %s -ndarray-vectorize=arguments=2 2>&1 | FileCheck %s -check-prefix=NO-ARGUMENT
// NO-ARGUMENT: error: 'func.func' op has no argument 2

// RUN: not tnp-opt %s -ndarray-jvp=arguments=0,0 2>&1 | FileCheck %s -check-prefix=TWICE
// RUN: not tnp-opt %s -ndarray-vectorize=arguments=0,0 2>&1 | FileCheck %s -check-prefix=TWICE
// TWICE: error: 'func.func' op is given argument 0 twice

// RUN: not tnp-opt %s -ndarray-jvp=results=2 2>&1 | FileCheck %s -check-prefix=NO-RESULT
// NO-RESULT: error: 'func.func' op has no result 2

// RUN: not tnp-opt %s -ndarray-jvp=results=0,0 2>&1 | FileCheck %s -check-prefix=RESULT-TWICE
// RESULT-TWICE: error: 'func.func' op is given result 0 twice

// RUN: not tnp-opt %s -ndarray-jvp=arguments=1 2>&1 | FileCheck %s -check-prefix=INT-ARGUMENT
// INT-ARGUMENT: error: 'func.func' op cannot give a tangent to argument 1, which is no float

// RUN: not tnp-opt %s -ndarray-jvp=results=1 2>&1 | FileCheck %s -check-prefix=INT-RESULT
// INT-RESULT: error: 'func.func' op cannot give a tangent to result 1, which is no float

// RUN: not tnp-opt %s -ndarray-vectorize='arguments=0 size=-1' 2>&1 \
// RUN:   | FileCheck %s -check-prefix=NEGATIVE
// NEGATIVE: error: the rows: extents cannot be negative, got shape (-1,)

func.func @f(%x: tensor<4xf32>, %i: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>) {
  return %x, %i : tensor<4xf32>, tensor<4xi32>
}
