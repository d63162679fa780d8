// Runs a function in the `ndarray` dialect on .npy files, so that a dump is a whole reproducer.
#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "Eager/CompiledProgram.h"
#include "Eager/OpenAxes.h"
#include "Jit/Parse.h"
#include "Tracing/Bind/Replay.h"

#include "llvm/Support/CommandLine.h"

#include <tnp/tnp.h>

#include <iostream>

using namespace tnp;
namespace cl = llvm::cl;

namespace {

enum class Mode : std::uint8_t { Compiled, Eager, Plain };

struct Options {
  cl::OptionCategory category{"tnp-run"};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("FILE.mlir"), cl::cat(category)};
  cl::list<std::string> inputs{cl::Positional, cl::desc("[INPUT.npy...]"), cl::cat(category)};
  cl::list<std::string> outputs{
      "o", cl::desc("Where to save the next result. Without any, the results are printed"),
      cl::value_desc("OUTPUT.npy"), cl::cat(category)};
  cl::opt<std::string> function{"function", cl::desc("The function's name"), cl::init("main"),
                                cl::cat(category)};
  cl::opt<std::string> device{"device", cl::desc("Such as GPU:0"), cl::init("CPU"),
                              cl::cat(category)};
  cl::opt<Mode> mode{
      "mode", cl::desc("How to run it"), cl::init(Mode::Compiled), cl::cat(category),
      cl::values(clEnumValN(Mode::Compiled, "compiled", "As `function` does"),
                 clEnumValN(Mode::Eager, "eager", "Op by op"),
                 clEnumValN(Mode::Plain, "plain", "As unoptimized loops on the CPU"))};
};

arrays::Arrays loadInputs(const Options &options, const core::Program &program) {
  if (options.inputs.size() != program.inputs.size()) {
    std::string wanted;
    for (const core::ValueId id : program.inputs)
      wanted += core::text("\n  ", program.specs[id].dtype, ' ', program.specs[id].shape);
    core::fail<ValueError>('@', options.function.getValue(), " takes ", program.inputs.size(),
                           " arrays, got ", options.inputs.size(),
                           ". In a dump, captured arrays and random keys follow the arguments.",
                           wanted);
  }
  arrays::Arrays inputs;
  const auto specOf = [&](std::size_t input) { return program.specs[program.inputs[input]]; };
  const auto require = [&](bool fits, std::size_t input, const Spec &wanted) {
    if (!fits)
      core::fail<ValueError>(options.inputs[input], ": needs ", wanted.dtype, wanted.shape,
                             ", got ", inputs[input].dtype(), inputs[input].shape());
  };
  for (std::size_t input = 0; input < options.inputs.size(); ++input) {
    const Array &x = inputs.emplace_back(load(options.inputs[input]));
    require(x.shape().size() == specOf(input).shape.size(), input, specOf(input));
  }
  // An open symbol is the extent of the first axis that has it, or its bound if that is less.
  core::Dims symbols = eager::OpenAxes(program).valuesFor(inputs);
  for (const core::Atom *symbol : core::freeSymbolsOf(program))
    symbols[symbol->index] = std::min(symbols[symbol->index], symbol->range.highest);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const Spec wanted{core::evaluate(specOf(input).shape, symbols), specOf(input).dtype};
    require(inputs[input].spec() == wanted, input, wanted);
  }
  return inputs;
}

void run(const Options &options) {
  core::Program program = compiler::parseProgram(options.file, options.function);
  // Only the memory plan of the tuned pipelines knows ties.
  if (options.mode == Mode::Plain)
    program.ties.clear();
  if (!options.outputs.empty() && options.outputs.size() != program.outputs.size())
    core::fail<ValueError>('@', options.function.getValue(), " gives ", program.outputs.size(),
                           " arrays, but -o names ", options.outputs.size());
  const Device device(options.device.getValue());
  const DeviceScope scope(device);
  const arrays::Arrays inputs = loadInputs(options, program);
  const auto compile = [&] {
    return options.mode == Mode::Plain
               ? compiler::compileOracle(program)
               : compiler::compileFunction(program, options.function.getValue(), device);
  };
  const arrays::Arrays results = options.mode == Mode::Eager
                                     ? tracing::replay(program, inputs)
                                     : eager::CompiledProgram(program, compile())(inputs);
  for (std::size_t position = 0; position < results.size(); ++position)
    if (options.outputs.empty())
      std::cout << array_repr(results[position]) << '\n';
    else
      save(options.outputs[position], results[position]);
}

} // namespace

int main(int argc, char **argv) {
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv, "Runs a function in tnp's dialect on .npy files\n");
  try {
    run(options);
  } catch (const std::exception &error) {
    std::cerr << "tnp-run: " << error.what() << '\n';
    return 1;
  }
}
