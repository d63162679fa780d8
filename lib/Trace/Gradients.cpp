// `GradientTape` and `grad`.
#include "tnp/gradients.h"

#include "Core/Text.h"
#include "Trace/Tape.h"
#include "Trace/Trace.h"

namespace tnp {

class GradientTape::Recorder : public trace::Tape {
public:
  trace::Tape &checked(std::string_view function) {
    if (spent)
      core::fail<Error>("GradientTape::", function,
                        ": this tape has given its gradient already; "
                        "ask for all sources at once, or record on another tape");
    if (trace::Trace::current() != scope)
      core::fail<TracerError>("GradientTape::", function,
                              ": a tape cannot be used across the boundary of a "
                              "function or vectorized_map; make it on the side where it is used");
    return *this;
  }

  bool spent = false;

private:
  const trace::Trace *scope = trace::Trace::current();
};

static std::vector<Array> withZeros(std::vector<std::optional<Array>> gradients,
                                    const std::vector<Array> &sources) {
  std::vector<Array> filled;
  filled.reserve(sources.size());
  for (std::optional<Array> &gradient : gradients)
    filled.push_back(gradient ? std::move(*gradient)
                              : trace::constant(0, sources[filled.size()].spec()));
  return filled;
}

GradientTape::GradientTape() : recorder_(std::make_unique<Recorder>()) {}
GradientTape::~GradientTape() = default;

void GradientTape::watch_arrays(const std::vector<Array> &sources) {
  trace::Tape &tape = recorder_->checked("watch");
  for (const Array &source : sources)
    tape.watch(source);
}

void GradientTape::pause() { recorder_->stop(); }
void GradientTape::resume() { recorder_->checked("resume").start(); }

std::vector<std::optional<Array>>
GradientTape::gradient_if_connected(const Array &target, const std::vector<Array> &sources) {
  trace::Tape &tape = recorder_->checked("gradient");
  recorder_->spent = true;
  return tape.gradient(target, sources);
}

std::vector<Array> GradientTape::gradient_arrays(const Array &target,
                                                 const std::vector<Array> &sources) {
  return withZeros(gradient_if_connected(target, sources), sources);
}

std::pair<Array, std::vector<Array>>
detail::value_and_gradient(const std::function<Array(std::vector<Array>)> &f,
                           std::vector<Array> arrays) {
  trace::Tape tape;
  for (Array &array : arrays) {
    // An array that is passed twice, or is captured too, must be a source in this one role.
    array = trace::alias(array);
    tape.watch(array);
  }
  Array value = f(arrays);
  if (value.ndim() > 0 || !core::isFloat(value.dtype()))
    core::fail<TypeError>("grad: the function must return a float scalar, got ", value.dtype(),
                          " of shape ", value.shape(), "; sum it, or use a GradientTape");
  std::vector<Array> gradients = withZeros(tape.gradient(value, arrays), arrays);
  return {std::move(value), std::move(gradients)};
}

} // namespace tnp
