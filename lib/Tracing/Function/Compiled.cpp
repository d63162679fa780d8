// `Compiled::run`. The scratch memory holds the list of buffers, the random keys, and the arena.
#include "tnp/compiled.h"

#include "Core/CallTarget.h"
#include "Jit/Compile.h"
#include "Runtime/Blocking.h"
#include "Tracing/Function/Standalone.h"

namespace tnp {

struct detail::CompiledState {
  tracing::Standalone function;
  compiler::Executable executable;
  /// Where the keys and the arena start in the scratch memory, in words.
  std::size_t keys, arena;
  /// Those of the program, which is not kept.
  std::vector<core::Location> locations;
};

Compiled tracing::compile(Standalone function) {
  function.requireCalls([](const core::Call &call) { return call.target->traits.isStandalone; });
  const runtime::BlockingSection compiling;
  compiler::Executable executable = compiler::compileStandalone(function.program, function.name);
  const std::size_t keys = function.program.inputs.size() + function.outputs.size() + 1;
  // An even number of words keeps the arena as aligned as the scratch memory is.
  const std::size_t arena = (keys + function.hidden.size() + 1) / 2 * 2;
  std::vector<core::Location> locations = function.program.locations();
  function.program = {};
  return detail::Access::make<Compiled>(
      std::make_shared<const detail::CompiledState>(detail::CompiledState{
          std::move(function), std::move(executable), keys, arena, std::move(locations)}));
}

Status Compiled::run(std::span<const void *const> inputs, std::span<void *const> outputs,
                     void *scratch) const noexcept {
  const auto &[function, executable, keys, arena, locations] = *state_;
  if (inputs.size() != function.inputs.size() || outputs.size() != function.outputs.size() ||
      !scratch)
    return {"run: needs a buffer for each of input_specs() and output_specs(), and scratch memory",
            static_cast<std::int64_t>(abi::ErrorKind::Value), 0};
  auto *const buffers = static_cast<void **>(scratch);
  void **next = buffers;
  for (const void *input : inputs)
    *next++ = const_cast<void *>(input);
  auto *key = static_cast<std::uint64_t *>(scratch) + keys;
  for (const tracing::HiddenInput &input : function.hidden) {
    if (const auto *captured = std::get_if<Array>(&input)) {
      *next++ = arrays::nodeOf(*captured).data;
    } else {
      *key = (*std::get_if<tracing::Stream>(&input))->next++;
      *next++ = key++;
    }
  }
  for (void *output : outputs)
    *next++ = output;
  *next = static_cast<std::uint64_t *>(scratch) + arena;
  const abi::Failure failure = executable.runFunction(buffers);
  if (!failure.message)
    return {};
  return {failure.message, failure.error, failure.element, locations[failure.position].forUsers(),
          runtime::takeDeferred()};
}

std::size_t Compiled::scratch_bytes() const noexcept {
  return (state_->arena * sizeof(std::uint64_t)) + state_->executable.arenaBytes;
}

const std::vector<Spec> &Compiled::input_specs() const noexcept { return state_->function.inputs; }

const std::vector<Spec> &Compiled::output_specs() const noexcept {
  return state_->function.outputs;
}

void Status::throw_if_failed() const try {
  if (thrown_)
    std::rethrow_exception(thrown_);
  if (!ok())
    core::raise({message_, error_, element_});
} catch (...) {
  core::locateException(location_);
  throw;
}

} // namespace tnp
