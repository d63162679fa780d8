// RUN: tnp-opt %s --tnp-dispatch-sole-ops | FileCheck %s --check-prefix=STAYS
// RUN: tnp-opt %s --tnp-dispatch-sole-ops=sorts | FileCheck %s

// STAYS-NOT: kernel.dispatch
// CHECK-LABEL: @main
// CHECK-NEXT: kernel.dispatch ins(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: ordered.sort
func.func @main(%a: tensor<3xi8>) -> tensor<3xi8> {
  %r = ordered.sort %a as signed : tensor<3xi8> -> tensor<3xi8>
  return %r : tensor<3xi8>
}
