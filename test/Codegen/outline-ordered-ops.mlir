// RUN: tnp-opt %s --tnp-outline-ordered-ops | FileCheck %s --check-prefix=STAYS
// RUN: tnp-opt %s --tnp-outline-ordered-ops=sorts | FileCheck %s

// STAYS-NOT: call
// CHECK-LABEL: @main
// CHECK-NEXT: call @sort0(%arg0)
// CHECK: @sort0{{.*}}tnp.kernel
// CHECK-NEXT: ordered.sort
func.func @main(%a: tensor<3xi8>) -> tensor<3xi8> {
  %r = ordered.sort %a as signed : tensor<3xi8> -> tensor<3xi8>
  return %r : tensor<3xi8>
}
