// Translates a program to a StableHLO module that holds what the program captured.
#include "Codegen/Passes.h"
#include "Codegen/StableHLO/Ops.h"
#include "Core/Assert.h"
#include "Jit/Export.h"
#include "Jit/Module.h"
#include "NDArray/Transforms/Functions.h"

using namespace mlir;

namespace tnp::compiler {

std::string printStableHLO(const core::Program &program, std::string_view name,
                           const HiddenBytes &hidden, bool withLocations) {
  // MLIR copies a constant, and makes a string of two digits for each byte. The module's text has
  // those too, and for a moment three times, as it grows.
  constexpr std::size_t kCopies = 9;
  std::size_t capturedBytes = 0;
  for (const std::optional<std::string_view> &bytes : hidden)
    capturedBytes += bytes.value_or("").size();
  Module module(program, name, kCopies * capturedBytes);
  module.run("stablehlo", [](OpPassManager &passes) {
    codegen::addSimplifyPasses(passes);
    passes.addNestedPass<func::FuncOp>(codegen::createNDArrayToStableHLOPass());
  });
  func::FuncOp main = module.function("main");
  TNP_ASSERT(hidden.size() <= main.getNumArguments(), "the hidden inputs are the program's last");
  auto b = ImplicitLocOpBuilder::atBlockBegin(main.getLoc(), &main.front());
  // Captured arrays turn from arguments into constants only now, so that no pass copies or folds
  // them.
  SmallVector<Value> captured;
  for (auto [argument, bytes] :
       llvm::zip_equal(main.getArguments().take_back(hidden.size()), hidden))
    if (bytes)
      captured.emplace_back(argument).replaceAllUsesWith(
          hlo::constant(b, nd::specOf(argument), *bytes));
  nd::eraseArguments(main, captured);
  return module.text(withLocations);
}

} // namespace tnp::compiler
