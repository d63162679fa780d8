// What a function needs to run outside tnp.
#include "Tracing/Function/Standalone.h"

#include "Core/CallTarget.h"
#include "Core/Text.h"

#include <utility>

namespace tnp::tracing {

void Standalone::requireCalls(bool (*allowed)(const core::Call &)) const {
  for (const core::Call &call : program.calls())
    if (const std::string_view remedy = call.target->traits.standaloneRemedy; !allowed(call))
      core::fail<ValueError>(name, ": cannot be compiled by itself, since it calls ",
                             call.target->library(), remedy.empty() ? "" : "; ", remedy);
}

void Standalone::readInputsAs(std::span<const DType> dtypes) {
  for (std::size_t input = 0; input < dtypes.size(); ++input) {
    const DType traced = std::exchange(inputs[input].dtype, dtypes[input]);
    if (traced == dtypes[input])
      continue;
    const core::ValueId buffer = program.addValue(inputs[input]);
    const core::ValueId converted = std::exchange(program.inputs[input], buffer);
    program.body.insert(
        program.body.begin(),
        {core::Convert{traced}, {buffer}, {converted}, /*weak=*/false, program.location});
  }
}

compiler::HiddenBytes Standalone::hiddenBytes() const {
  compiler::HiddenBytes all(hidden.size());
  for (std::size_t input = 0; input < hidden.size(); ++input)
    if (const auto *captured = std::get_if<Array>(&hidden[input]))
      all[input].emplace(reinterpret_cast<const char *>(nodeOf(*captured).data),
                         bytesOf(captured->spec()));
  return all;
}

} // namespace tnp::tracing
