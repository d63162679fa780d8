// Runs the dialect's transformations on programs.
#include "Jit/Transform.h"

#include "Codegen/Pipelines.h"
#include "Jit/Module.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/Transforms/Passes.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tnp::jit {

Pullback differentiate(const core::Program &program, std::span<const unsigned> sources) {
  Module module(program, "gradient");
  module.run("transposed", [&](OpPassManager &passes) {
    passes.addNestedPass<func::FuncOp>(nd::createJvpPass({{sources.begin(), sources.end()}, {0}}));
    // Tangents that lead nowhere go before the split, or they would ask for residuals.
    passes.addPass(createCSEPass());
    passes.addPass(nd::createSplitPass());
    passes.addNestedPass<func::FuncOp>(nd::createTransposePass());
    codegen::addSimplifyPasses(passes);
  });
  return {nd::exportProgram(module.function("main")),
          nd::exportProgram(module.function("main_linear"))};
}

core::Program vectorize(const core::Program &program, std::span<const unsigned> stacked,
                        int64_t size) {
  Module module(program, "vectorized_map");
  module.run("vectorized", [&](OpPassManager &passes) {
    passes.addNestedPass<func::FuncOp>(
        nd::createVectorizePass({{stacked.begin(), stacked.end()}, size}));
    codegen::addSimplifyPasses(passes);
  });
  return nd::exportProgram(module.function("main"));
}

} // namespace tnp::jit
