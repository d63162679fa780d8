// Keeps the specializations of tnp's own functions.
#include "Tracing/Function/Builtin.h"

#include "Array/Placement.h"
#include "Core/Fingerprint.h"
#include "Core/FloatEnvironment.h"
#include "Eager/Warmth.h"
#include "Runtime/BoundedCache.h"
#include "Tracing/Function/Specialization.h"
#include "Tracing/Recorders/Recorder.h"

namespace tnp::tracing {
namespace {

struct Builtin {
  std::unique_ptr<Specialization> specialization;
  /// Those of its tables. A real or a prime-length transform's are larger than its operand.
  std::size_t bytes = specialization->capturedBytes();
};

using Builtins =
    runtime::BoundedCache<Builtin, /*MaxEntries=*/64, /*MaxBytes=*/std::size_t{128} << 20>;

} // namespace

bool isUnobserved() { return !Recorder::innermost(); }

Arrays callBuiltin(std::string_view name, std::string key, Arrays arguments,
                   const std::function<Arrays(const Arrays &)> &body, Compile when) {
  const OperationScope scope(pointersTo(arguments));
  if (!isUnobserved())
    return body(arguments);
  key += core::keyOf(std::string(name), placeOf({}).name());
  std::int64_t elements = 0;
  for (const Array &argument : arguments) {
    core::appendToKey(key, argument.spec());
    elements += argument.size();
  }
  if (when == Compile::WhenWarm && !eager::isWarm(key, elements))
    return body(arguments);
  const auto builtin = Builtins::get(std::move(key), [&] {
    // The trace serves every caller, so it must not take the line of this one.
    const core::Location nowhere;
    const core::ReplayedLocation anonymous(nowhere);
    const core::FunctionOrigin origin(name, {});
    // It keeps what is computed now, for calls in any floating-point mode.
    const core::DefaultFloatEnvironment environment;
    const core::FunctionOrigin::Tracing inside(origin);
    Trace trace(std::string(name), /*isKept=*/true);
    return Builtin{
        std::make_unique<Specialization>(origin, trace.finish(body(trace.addArguments(arguments))),
                                         arguments, std::vector<Stream>())};
  });
  return builtin->specialization->call(std::move(arguments), {});
}

} // namespace tnp::tracing
