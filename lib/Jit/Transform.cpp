// Runs the dialect's transformations on programs.
#include "Jit/Transform.h"

#include "Codegen/Pipelines.h"
#include "Jit/Module.h"
#include "NDArray/IR/Attributes.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/Transforms/Functions.h"
#include "NDArray/Transforms/Passes.h"
#include "Runtime/Interrupts.h"

using namespace mlir;

namespace tnp::compiler {

static void addJvpPass(OpPassManager &passes, const Variables &variables) {
  // The tangent of a `select` is a sum of two, in which no update could be found any more.
  passes.addNestedPass<func::FuncOp>(nd::createNarrowUpdatesPass());
  passes.addNestedPass<func::FuncOp>(
      nd::createJvpPass({llvm::to_vector(variables.sources), llvm::to_vector(variables.targets)}));
}

// The lambdas below copy what they use, since a caller that is interrupted leaves them running.

core::Program pushForward(const core::Program &program, const Variables &variables) {
  return runtime::runInterruptibly([program, variables] {
    Module module(program, "jvp");
    module.run("tangents", [&](OpPassManager &passes) {
      addJvpPass(passes, variables);
      passes.addNestedPass<func::FuncOp>(nd::createExpandAdjointsPass());
      passes.addNestedPass<func::FuncOp>(nd::createGuardTangentsPass());
      codegen::addSimplifyPasses(passes);
    });
    return nd::exportProgram(module.function("main"));
  });
}

Pullback pullBack(const core::Program &program, const Variables &variables) {
  return runtime::runInterruptibly([program, variables]() -> Pullback {
    Module module(program, "gradient");
    module.run("transposed", [&](OpPassManager &passes) {
      addJvpPass(passes, variables);
      // Tangents that lead nowhere go before the split, or they would ask for residuals.
      codegen::addSimplifyPasses(passes);
      // A block of a reversed `while` has branches, between which a rotation would copy its
      // buffers.
      passes.addNestedPass<func::FuncOp>(nd::createUnrollRotationsPass());
      // Reverse mode is forward mode, split into the part that does not depend on the tangents and
      // the part that is linear in them. Transposing the second gives the backward pass.
      passes.addPass(nd::createSplitPass());
      passes.addNestedPass<func::FuncOp>(nd::createTransposePass());
      codegen::addSimplifyPasses(passes);
    });
    return {nd::exportProgram(module.function("main")),
            nd::exportProgram(module.function("main_linear"))};
  });
}

core::Program vectorize(const core::Program &program, std::span<const unsigned> stacked,
                        Extent size) {
  const nd::VectorizePassOptions options{{stacked.begin(), stacked.end()}};
  return runtime::runInterruptibly([program, options, size] {
    Module module(program, "vectorized_map");
    func::FuncOp function = module.function("main");
    function->setAttr(nd::kRowsAttribute, nd::ExtentAttr::get(function.getContext(), size));
    module.run("vectorized", [&](OpPassManager &passes) {
      // What only passes through a loop or a branch leaves it first, and so needs no rows.
      codegen::addSimplifyPasses(passes);
      // A mask spares only the carries that are updated in their own places.
      passes.addNestedPass<func::FuncOp>(nd::createUnrollRotationsPass());
      passes.addNestedPass<func::FuncOp>(nd::createVectorizePass(options));
      codegen::addSimplifyPasses(passes);
    });
    return nd::exportProgram(function);
  });
}

} // namespace tnp::compiler
