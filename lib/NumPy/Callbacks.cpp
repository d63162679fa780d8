// Binds the calls of the application's functions, and checks what those ask of their buffers.
#include "Runtime/Callbacks.h"

#include "Array/Handles.h"
#include "NumPy/Library.h"
#include "Tracing/Recorders/Recorder.h"

namespace tnp {

using namespace numpy;

//===--- Buffers ---===//

std::span<const std::byte> Buffers::input_bytes(std::size_t position) const {
  return bytes(inputs_, position);
}

std::span<std::byte> Buffers::output_bytes(std::size_t position) const {
  return bytes(outputs_, position);
}

std::span<std::byte> Buffers::bytes(const List &list, std::size_t position) const {
  if (position >= list.specs.size())
    refuse(list, position, uint8);
  return {static_cast<std::byte *>(list.addresses[position]),
          arrays::bytesOf(list.specs[position])};
}

void Buffers::refuse(const List &list, std::size_t position, DType as) const {
  const bool isInput = &list == &inputs_;
  const std::string_view what = isInput ? "input " : "output ";
  if (position >= list.specs.size())
    fail<IndexError>(name_, ": asked for ", what, position, ", but the call has ",
                     list.specs.size());
  fail<TypeError>(name_, ": asked for ", what, position, " as ", as, ", but it is ",
                  list.specs[position].dtype, "; ",
                  isInput ? "convert the argument with astype" : "change the result's spec");
}

//===--- Calls ---===//

/// An interpreter converts arrays without being asked to. If its function so reads one that is
/// being differentiated, from a closure, only the tapes can tell that a gradient would be lost.
static ForeignFunction inSightOfTapes(ForeignFunction function) {
  return [function = std::move(function)](const Buffers &buffers) {
    const tracing::Recorder::Resumption observed;
    function(buffers);
  };
}

detail::Callback::Callback(Kind kind, std::string name, ForeignFunction function,
                           ForeignOptions options)
    : kind_(kind), name_(std::move(name)), options_(options) {
  if (name_.empty() || !function)
    fail<ValueError>("foreign: needs a name and a function, got an empty one");
  const auto callback = std::make_shared<const runtime::Callback>(
      name_, kind == Kind::interpreted ? inSightOfTapes(std::move(function)) : std::move(function));
  handle_ = arrays::makeHandle({callback, &callback->number});
}

Arrays detail::Callback::operator()(const Arrays &inputs, const std::vector<Spec> &outputs) const {
  core::Call call(runtime::targetOf(kind_), {{"name", name_}});
  if (options_.takes_batch)
    call.attributes.emplace("batch", true);
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    const auto &[shape, dtype] = outputs[position];
    core::checkSpec(name_, outputs[position]);
    call.attributes.emplace(runtime::dtypeAttribute(position), std::string(name(dtype)));
    call.attributes.emplace(runtime::shapeAttribute(position), shape);
  }
  auto operands = arrays::pointersTo(inputs);
  operands.insert(0, &handle_);
  return tracing::bindCall(call, operands);
}

} // namespace tnp
