// Takes blocks of keys from streams, or replaces them by single keys.
#include "Tracing/Traces/KeyBlocks.h"

#include <algorithm>
#include <utility>

namespace tnp::tracing {

/// 2**64 over the golden ratio. However many runs overlap, its multiples stay evenly far apart.
constexpr std::uint64_t kReservedKeys = 0x9E3779B97F4A7C15;

std::uint64_t reserveKeys(detail::KeyStream &stream, KeyCount count) noexcept {
  return stream.next.fetch_add(count.value_or(kReservedKeys));
}

void releaseKeys(detail::KeyStream &stream, std::uint64_t first, std::uint64_t used) noexcept {
  std::uint64_t undisturbed = first + kReservedKeys;
  stream.next.compare_exchange_strong(undisturbed, first + used);
}

const Stream *streamOf(const HiddenInput &input) {
  const auto *block = std::get_if<KeyBlock>(&input);
  return block ? &block->stream : std::get_if<Stream>(&input);
}

bool isUncounted(const HiddenInput &input) {
  const auto *block = std::get_if<KeyBlock>(&input);
  return block && !block->count;
}

void spawnBlocks(core::Program &program, HiddenInputs &hidden, Blocks which) {
  const auto counts = std::ranges::count_if(hidden, isUncounted);
  const Spec spec{{}, int64};
  for (std::size_t position = 0; position < hidden.size(); ++position) {
    const auto *block = std::get_if<KeyBlock>(&hidden[position]);
    if (!block || (block->count && which == Blocks::Uncounted))
      continue;
    hidden[position] = Stream(block->stream);
    const core::ValueId key = program.addValue(spec), counter = program.addValue(spec);
    const core::ValueId first =
        std::exchange(program.inputs[program.inputs.size() - hidden.size() + position], key);
    const std::vector<core::Instruction> spawning{
        {core::Constant{kSpawnCounter, spec}, {}, {counter}, /*weak=*/false, program.location},
        {core::Arithmetic{core::Opcode::RandomBits},
         {key, counter},
         {first},
         /*weak=*/false,
         program.location}};
    program.body.insert(program.body.begin(), spawning.begin(), spawning.end());
  }
  if (counts > 0) {
    program.outputs.resize(program.outputs.size() - counts);
    program.prune(core::Program::Checks::Keep);
  }
}

} // namespace tnp::tracing
