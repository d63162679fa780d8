// `GradientTape` and `grad`.
#include "tnp/gradients.h"

#include "Core/Text.h"
#include "Trace/Tape.h"

namespace tnp {

class GradientTape::Recorder : public trace::Tape {
public:
  trace::Tape &unspent(std::string_view function) {
    if (!isRecording())
      core::fail<Error>("GradientTape::", function,
                        ": this tape has given its gradient already; "
                        "ask for all sources at once, or record on another tape");
    return *this;
  }
};

GradientTape::GradientTape() : recorder_(std::make_unique<Recorder>()) {}
GradientTape::~GradientTape() = default;

void GradientTape::watch_arrays(const std::vector<Array> &sources) {
  trace::Tape &tape = recorder_->unspent("watch");
  for (const Array &source : sources)
    tape.watch(source);
}

std::vector<Array> GradientTape::gradient_arrays(const Array &target,
                                                 const std::vector<Array> &sources) {
  return recorder_->unspent("gradient").gradient(target, sources);
}

std::pair<Array, std::vector<Array>>
detail::value_and_gradient(const std::function<Array(std::vector<Array>)> &f,
                           std::vector<Array> arrays) {
  trace::Tape tape;
  for (Array &array : arrays) {
    // An array that is passed twice, or is captured too, must be a source in this one role.
    array = trace::bindAll(core::Reshape{array.shape()}, std::array<const Array *, 1>{&array},
                           array.weak());
    tape.watch(array);
  }
  Array value = f(arrays);
  if (value.ndim() > 0 || !core::isFloat(value.dtype()))
    core::fail<TypeError>("grad: the function must return a float scalar, got ", value.dtype(),
                          " of shape ", value.shape(), "; sum it, or use a GradientTape");
  std::vector<Array> gradients = tape.gradient(value, arrays);
  return {std::move(value), std::move(gradients)};
}

} // namespace tnp
