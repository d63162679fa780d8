// `foreign`: calls a C++ function on buffers, from eager and from compiled code.
#pragma once

#include "tnp/array.h"
#include "tnp/detail/access.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tnp {

/// The arrays of one call of a foreign function, which are valid until it returns. Each is
/// row-major, and in the host's memory. The outputs are not initialized, and overlap nothing.
class TNP_API Buffers {
public:
  /// The shape and the dtype of each input.
  std::span<const Spec> input_specs() const { return inputs_.specs; }
  /// The shape and the dtype of each output.
  std::span<const Spec> output_specs() const { return outputs_.specs; }

  /// The elements of an input. Throws a TypeError unless they are `E`s.
  template <Element E> std::span<const E> input(std::size_t position) const {
    return elements<const E>(inputs_, position, dtype_of<E>);
  }
  /// The elements of an output, each of which the function must write.
  template <Element E> std::span<E> output(std::size_t position) const {
    return elements<E>(outputs_, position, dtype_of<E>);
  }

  /// The bytes of an input of any dtype.
  std::span<const std::byte> input_bytes(std::size_t position) const;
  /// The bytes of an output of any dtype.
  std::span<std::byte> output_bytes(std::size_t position) const;

private:
  friend struct detail::Access;

  struct List {
    std::span<const Spec> specs;
    void *const *addresses;
  };

  /// `addresses` has one for each input, and then one for each output.
  Buffers(std::string_view name, std::span<const Spec> inputs, std::span<const Spec> outputs,
          void *const *addresses)
      : name_(name), inputs_{inputs, addresses}, outputs_{outputs, addresses + inputs.size()} {}

  template <class E> std::span<E> elements(const List &list, std::size_t position, DType as) const {
    if (position >= list.specs.size() || list.specs[position].dtype != as)
      refuse(list, position, as);
    std::size_t count = 1;
    for (const std::int64_t extent : list.specs[position].shape)
      count *= static_cast<std::size_t>(extent);
    return {static_cast<E *>(list.addresses[position]), count};
  }
  std::span<std::byte> bytes(const List &list, std::size_t position) const;
  [[noreturn]] void refuse(const List &list, std::size_t position, DType as) const;

  std::string_view name_;
  List inputs_, outputs_;
};

/// What `foreign` calls. Several threads may do so at once.
using ForeignFunction = std::function<void(const Buffers &)>;

/// The keywords of `foreign`.
struct ForeignOptions {
  /// Whether the function treats further leading axes of all its buffers as a batch. A map then
  /// calls it once for all rows, and else once for each.
  bool takes_batch = false;
};

namespace detail {

/// A function of the application that programs can call. It lives as long as a copy of this, or a
/// trace or a tape that calls it.
class TNP_API Callback {
public:
  enum class Kind : std::uint8_t {
    /// Pure, and fit for `compile` and `export_to`.
    foreign,
    /// Pure, and runs in an interpreter.
    interpreted,
    /// Has no result, and runs once each time that the program reaches it.
    observer,
  };

  Callback(Kind kind, std::string name, ForeignFunction function, ForeignOptions options = {});

  std::vector<Array> operator()(const std::vector<Array> &inputs,
                                const std::vector<Spec> &outputs) const;

private:
  Kind kind_;
  std::string name_;
  ForeignOptions options_;
  Array handle_;
};

/// From the specs of a call's arguments to the `Spec` of its result, or to a vector of them.
template <class Specs> using TypeRule = std::function<Specs(const std::vector<Spec> &)>;

/// What `foreign` gives.
template <class Specs> class Foreign {
public:
  Foreign(std::string name, ForeignFunction function, TypeRule<Specs> rule, ForeignOptions options)
      : callback_(Callback::Kind::foreign, std::move(name), std::move(function), options),
        rule_(std::move(rule)) {}

  template <std::convertible_to<Array>... Ts> auto operator()(const Ts &...arguments) const {
    const std::vector<Array> inputs{Array(arguments)...};
    std::vector<Spec> specs;
    specs.reserve(inputs.size());
    for (const Array &input : inputs)
      specs.push_back(input.spec());
    if constexpr (std::same_as<Specs, Spec>)
      return Array(callback_(inputs, std::vector{rule_(specs)}).front());
    else
      return callback_(inputs, rule_(specs));
  }

private:
  Callback callback_;
  TypeRule<Specs> rule_;
};

} // namespace detail

/// A function of arrays whose work `callable` does, eagerly and in compiled code. It gives an array
/// of the spec that `result_spec` makes of those of its arguments.
///
/// `callable` must be pure: a call may be dropped, merged with an equal one, or repeated. What it
/// throws reaches the caller. `custom_jvp` and `custom_vjp` give it a derivative. An exported
/// function calls the C function `name` in its place.
inline detail::Foreign<Spec> foreign(std::string name, ForeignFunction callable,
                                     detail::TypeRule<Spec> result_spec,
                                     const ForeignOptions &options = {}) {
  return {std::move(name), std::move(callable), std::move(result_spec), options};
}

/// The same for several results, which come as a vector.
inline detail::Foreign<std::vector<Spec>> foreign(std::string name, ForeignFunction callable,
                                                  detail::TypeRule<std::vector<Spec>> result_specs,
                                                  const ForeignOptions &options = {}) {
  return {std::move(name), std::move(callable), std::move(result_specs), options};
}

/// The same for a result whose spec is fixed.
inline detail::Foreign<Spec> foreign(std::string name, ForeignFunction callable,
                                     const Spec &result_spec, const ForeignOptions &options = {}) {
  return {std::move(name), std::move(callable),
          [result_spec](const std::vector<Spec> &) { return result_spec; }, options};
}

/// The same for several results whose specs are fixed.
inline detail::Foreign<std::vector<Spec>> foreign(std::string name, ForeignFunction callable,
                                                  const std::vector<Spec> &result_specs,
                                                  const ForeignOptions &options = {}) {
  return {std::move(name), std::move(callable),
          [result_specs](const std::vector<Spec> &) { return result_specs; }, options};
}

} // namespace tnp
