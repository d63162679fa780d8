// Parses a file, and checks that a function in it is one that a trace could have made.
#include "Jit/Parse.h"

#include "Codegen/Pipelines.h"
#include "Core/Text.h"
#include "NDArray/IR/NDArray.h"
#include "NDArray/IR/Programs.h"
#include "NDArray/IR/Types.h"
#include "Runtime/Process/Fork.h"
#include "tnp/error.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace tnp::compiler {

static LogicalResult verifyTraced(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), nd::isArrayType))
    return function.emitOpError("must be one block, whose arguments are arrays");
  const auto verify = [](Operation *op) -> WalkResult {
    if (isa_and_present<nd::NDArrayDialect>(op->getDialect()) || isa<func::ReturnOp>(op))
      return WalkResult::advance();
    return op->emitOpError("is not of the ndarray dialect; of a dump, take the first stage");
  };
  return failure(function.getBody().walk(verify).wasInterrupted() ||
                 failed(nd::verifyTies(function)));
}

core::Program parseProgram(const std::string &path, const std::string &name) {
  const runtime::ForkDelay forkDelay;
  DialectRegistry registry;
  codegen::registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  std::string diagnostics;
  context.getDiagEngine().registerHandler([&](Diagnostic &diagnostic) {
    // An op of a dump has a line of the user's code, and none of this file.
    if (auto place = dyn_cast<FileLineColLoc>(diagnostic.getLocation());
        place && place.getFilename() == path)
      diagnostics += core::text(':', place.getLine(), ':', place.getColumn());
    diagnostics += ": " + diagnostic.str();
  });
  // A dump ends with the passes that come next, which are of no use here.
  FallbackAsmResourceMap resources;
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      path, ParserConfig(&context, /*verifyAfterParse=*/true, &resources));
  auto function = module ? module->lookupSymbol<func::FuncOp>(name) : nullptr;
  if (module && !function)
    core::fail<ValueError>(path, ": there is no function @", name);
  if (!function || failed(verifyTraced(function)))
    core::fail<ValueError>(path, diagnostics);
  core::Program program = nd::exportProgram(function);
  program.ties = nd::tiesOf(function);
  return program;
}

} // namespace tnp::compiler
