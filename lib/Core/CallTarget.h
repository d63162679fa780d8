// What a library provides to be called from tnp, and the registry of those that do.
// docs/extending.md has an example.
#pragma once

#include "Core/Call.h"
#include "Core/Conditions.h"
#include "Core/Text.h"
#include "tnp/error.h"

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace tnp::core {

/// A call together with its types: all that is known before its buffers are.
class CallSite {
public:
  /// Has the target check the operands and give the results' types. Throws what that throws.
  CallSite(Call call, std::vector<Spec> operands);
  /// For types that the target has agreed to before.
  CallSite(Call call, std::vector<Spec> operands, std::vector<Spec> results);
  /// The call of `open` with the `specs` that its operands and then its results have in one run.
  /// It allocates nothing, and both arguments must outlive it.
  CallSite(const CallSite &open, std::span<const Spec> specs)
      : call(open.call), operands(specs.first(open.operands.size())),
        results(specs.subspan(open.operands.size())) {}

  const Call &call;
  std::span<const Spec> operands, results;

private:
  struct Parts;
  explicit CallSite(std::shared_ptr<const Parts> parts);

  std::shared_ptr<const Parts> parts;
};

/// The addresses of a call's arrays. Each is row-major, and may be empty. The operands must not be
/// written. The results are not initialized, and overlap neither an operand nor each other.
struct CallBuffers {
  /// `addresses` has one for each operand, and then one for each result.
  CallBuffers(const CallSite &site, void *const *addresses)
      : operands(addresses), results(addresses + site.operands.size()) {}

  template <class T = void> const T *operand(std::size_t position) const {
    return static_cast<const T *>(operands[position]);
  }
  template <class T = void> T *result(std::size_t position) const {
    return static_cast<T *>(results[position]);
  }

  /// The site has their counts. Two pointers are passed in registers, which two spans are not.
  void *const *operands, *const *results;
};

/// What a target promises about all of its calls. Each default is the safe one for a pure function.
struct CallTraits {
  /// What error messages say that a program calls, such as "LAPACK". By default the target's name.
  std::string_view library = {};
  /// Whether each call has an effect.
  bool hasEffect = false;
  /// Whether that effect only shows the operands, as a print does. The call then happens once each
  /// time that the user's program gets there: a derivative that computes a region again leaves it
  /// out, and a map makes it for each row, even if no operand differs by row.
  bool isObserver = false;
  /// Whether `run` may fail on operands that the user's program never gives it. No pass then moves
  /// the call to where it might not have run, or makes it on values of its own.
  bool mayFail = false;
  /// Whether the first operand only tells `run` which function to call. A C function that takes
  /// the place of `run` in an export does not get it.
  bool takesHandle = false;
  /// Whether a further first axis on all operands gives all results that axis. A map then makes one
  /// call, and else one for each row.
  bool takesBatch = false;
  /// Whether tangents stop here, as at `stop_gradient`. Else a tangent that reaches a call is an
  /// error, unless the target is an `nd::LinearTarget`.
  bool stopsGradients = false;
  /// Whether `run` neither allocates nor locks, and so may be part of `Compiled::run`.
  bool isStandalone = false;
  /// The C function that an exported object calls in the place of `run`, and that its user links:
  /// `int f(void *const *buffers, const int64_t *extents)`. It gets the operands and then the
  /// results, and all their extents in that order. It gives 0, or else it has failed. It serves
  /// the calls that have no attributes.
  std::string_view exportedSymbol = {};
  /// For the error where a call can neither stand alone nor be exported: what a user can do.
  std::string_view standaloneRemedy = {};
};

/// A function on buffers that programs call by its name. Any number of threads may use it at once.
///
/// Rules that create ops need MLIR, which this layer does not see. A target that has such rules
/// also derives from `nd::LinearTarget`, `nd::BatchedTarget` or `hlo::TranslatedTarget`.
class CallTarget {
public:
  explicit CallTarget(std::string name, CallTraits traits = {})
      : name(std::move(name)), traits(traits) {}
  CallTarget(const CallTarget &) = delete;
  virtual ~CallTarget() = default;

  /// The type rule, for eager dispatch, tracing and the verifier alike. It throws a TypeError or a
  /// ValueError for operands or attributes that the target does not take. The shapes may have
  /// extents that are known only at run time. To read one as a number costs a guard.
  virtual std::vector<Spec> inferResults(const Call &call,
                                         std::span<const Spec> operands) const = 0;

  /// Computes the results in the host's memory, with the default floating-point modes. It may
  /// throw: compiled code then returns at once, and its caller gets the exception. The site's
  /// shapes are numbers. An attribute that holds a run-time extent is for the type rule alone.
  virtual void run(const CallSite &site, CallBuffers buffers) const = 0;

  /// Enqueues the same work on the CUDA stream, for buffers on the GPU, whose context is current.
  /// If it gives false instead, `run` gets copies on the host.
  virtual bool runOnGpu(const CallSite & /*site*/, CallBuffers /*buffers*/,
                        void * /*stream*/) const {
    return false;
  }

  /// What errors call the function that `call` runs.
  virtual std::string_view nameOf(const Call & /*call*/) const { return name; }

  /// The C function that an exported object calls for `call`, or nothing if there is none.
  virtual std::string_view exportedSymbolOf(const Call &call) const {
    return call.attributes.empty() ? traits.exportedSymbol : std::string_view();
  }

  std::string_view library() const {
    return traits.library.empty() ? std::string_view(name) : traits.library;
  }

  const std::string name;
  const CallTraits traits;

protected:
  /// Throws in the target's name, unless `condition` holds.
  template <class E = ValueError> void require(bool condition, const auto &...message) const {
    if (!condition)
      fail<E>(name, ": ", message...);
  }
  /// The same for a condition on extents, which may have to wait until they are known.
  void require(const Condition &condition, const auto &...message) const {
    core::require(condition, name, ": ", message...);
  }
};

/// Makes `target` known by its name. It must live as long as any program that calls it. Throws a
/// ValueError if the name is taken.
void registerTarget(const CallTarget &target);

/// A variable of this type makes a target and registers it, when its library is loaded. Nobody
/// could catch an error there, so a name that is taken ends the process.
///
///     static const core::RegisterTarget<Bessel> kBessel;
template <class Target> class RegisterTarget {
public:
  explicit(false) RegisterTarget(const auto &...arguments) noexcept : target(arguments...) {
    registerTarget(target);
  }

private:
  const Target target;
};

/// Whether an exported object can make `call`.
inline bool canExport(const Call &call) { return !call.target->exportedSymbolOf(call).empty(); }

/// The size of the buffer for an operand or a result.
inline std::size_t bufferBytes(const Spec &spec) {
  return static_cast<std::size_t>(elementCount(spec.shape)) * itemsize(spec.dtype);
}

} // namespace tnp::core
