// `function`: traces a callable once per signature and runs it as compiled code.
#pragma once

#include "tnp/compiled.h"
#include "tnp/creation.h"
#include "tnp/detail/callable.h"
#include "tnp/detail/signature.h"
#include "tnp/tree.h"

#include <any>
#include <filesystem>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

namespace tnp {

/// The keywords of `function`.
struct FunctionOptions {
  /// What errors, warnings and dumps call the function.
  std::string name = "function";
  /// The most traces that it keeps. One more takes the place of the one that was used longest ago.
  std::int64_t max_traces = 256;
  /// The most threads that a call uses, if that is fewer than `get_num_threads()`.
  std::optional<int> num_threads = {};
  /// The source location of its operations, unless they have a closer one.
  std::source_location location = std::source_location::current();
  /// The spec of each array of the arguments, in the order of `tree::leaves`. One trace serves all
  /// extents of the axes that are `any`, and a call that does not fit is an error.
  std::optional<std::vector<Spec>> input_signature = {};
  /// Whether a new trace leaves open each axis whose extent has changed between calls.
  bool reduce_retracing = false;
};

/// The keywords of `Function::ir`.
struct IrOptions {
  /// "ndarray", "linalg", "llvm", "ptx" or "stablehlo".
  std::string stage = "ndarray";
  /// Shows which file and line each operation comes from.
  bool locations = false;
};

namespace detail {

/// Says whether what a trace read from the application's own state is still the same.
class TNP_API Guard {
public:
  virtual ~Guard() = default;
  /// `captured` has the outer variables that the trace used. It may put others in their place.
  virtual bool holds(std::span<Variable> captured) const = 0;
  /// What has changed, for the warning about many traces.
  virtual std::string culprit() const = 0;
};

/// One call of a function, as its cache sees it: the leaves of its arguments, and its body.
class TNP_API Invocation {
public:
  /// The variable that a leaf is, or one that holds it. Only a trace that writes, or that returns a
  /// view of an argument, asks on each call.
  virtual Variable variable(std::size_t leaf) const = 0;
  /// Runs the callable on those leaves, and leaves its result's structure in the `any`.
  virtual std::vector<Variable> run(std::vector<Variable> leaves, std::any &structure) const = 0;
  /// The guard of the trace that `run` has just made, if it needs one. It may empty those of
  /// `captured` that it will supply.
  virtual std::unique_ptr<Guard> guard(std::span<Variable>) const { return nullptr; }
  /// Whether what `run` has thrown is a request to stop, as Ctrl-C is, and no error.
  virtual bool is_interruption(const std::exception &) const { return false; }

protected:
  ~Invocation() = default;
};

/// The traces of one function. It deals in lists of arrays; its callers handle the trees.
class TNP_API TraceCache {
public:
  /// Runs the callable on traced arrays, and leaves its result's structure in the `any`.
  using Body = std::function<std::vector<Array>(std::vector<Array>, std::any &)>;

  struct Result {
    std::vector<Array> arrays;
    std::shared_ptr<const std::any> structure;
    /// Empty, unless a result is more than its value. Such a one is here, and not among `arrays`.
    std::vector<std::optional<Variable>> variables = {};
  };

  explicit TraceCache(FunctionOptions options);

  Result call(const Signature &signature, std::vector<Array> arrays,
              const Invocation &invocation) const;
  std::string ir(const IrOptions &options, const Signature &signature,
                 const std::vector<Array> &arrays, const Invocation &invocation) const;
  std::string explain(const Signature &signature, const std::vector<Array> &arrays,
                      const Invocation &invocation) const;
  /// `buffers` has the dtypes in which the caller will pass `arrays`, if those are not their own.
  Compiled compile(const Signature &signature, const std::vector<Array> &arrays,
                   const Invocation &invocation, std::span<const DType> buffers = {}) const;
  void export_to(const std::filesystem::path &path, const ExportOptions &options,
                 const Signature &signature, const std::vector<Array> &arrays,
                 const Invocation &invocation, std::span<const DType> buffers = {}) const;
  std::int64_t trace_count() const;
  void clear() const;
  /// What the signature of each call starts as.
  Signature empty_signature() const { return {.has_extents = has_static_shapes_}; }

private:
  class State;
  bool has_static_shapes_;
  std::shared_ptr<State> state_;
};

/// What stands for an argument while a function is compiled.
TNP_API Array example_of(const Spec &spec);
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it takes no temporary
template <class T> T &example_of(T &argument) { return argument; }

template <class T> inline constexpr bool is_tuple = false;
template <class... Ts> inline constexpr bool is_tuple<std::tuple<Ts...>> = true;
template <class A, class B> inline constexpr bool is_tuple<std::pair<A, B>> = true;

/// Appends the dtype of a buffer for each array of `parameter`, which `example` was converted to.
/// A C++ number becomes a weak array of 64 bits, but lies in its buffer as the type that it has.
template <class T, class Parameter>
void add_buffer_dtypes(const T &example, const Parameter &parameter, std::vector<DType> &dtypes) {
  if constexpr (is_tuple<T> && is_tuple<Parameter>) {
    [&]<std::size_t... Is>(std::index_sequence<Is...>) {
      (add_buffer_dtypes(std::get<Is>(example), std::get<Is>(parameter), dtypes), ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else {
    const auto add = [&](const Array &array) {
      if constexpr (Element<T>)
        dtypes.push_back(dtype_of<T>);
      else if constexpr (Number<T>)
        throw TypeError("compile: no dtype stores a character or a long double; pass an example of "
                        "another type");
      else
        dtypes.push_back(array.dtype());
    };
    walk(parameter, add, [](const auto &) {});
  }
}

/// `export_to` for so many specs. After a pack that is deduced, no braced options could follow.
template <class Function, class Positions> struct ExportOfSpecs;
template <class Function, std::size_t... Positions>
struct ExportOfSpecs<Function, std::index_sequence<Positions...>> {
  template <std::size_t> using SpecAt = Spec;

  void export_to(const std::filesystem::path &path, const SpecAt<Positions> &...specs,
                 const ExportOptions &options = {}) const {
    static_cast<const Function &>(*this).export_like(path, options, specs...);
  }
};

template <class Function, class Counts = std::make_index_sequence<13>> struct ExportsOfSpecs;
template <class Function, std::size_t... Counts>
struct ExportsOfSpecs<Function, std::index_sequence<Counts...>>
    : ExportOfSpecs<Function, std::make_index_sequence<Counts>>... {
  using ExportOfSpecs<Function, std::make_index_sequence<Counts>>::export_to...;
};

/// The leaves of `tree`, with a private variable for each `Array`.
template <class Tree> std::vector<Variable> variables_of(const Tree &tree) {
  std::vector<Variable> found;
  walk(tree,
       OnLeaves{[&](const Array &leaf) { found.push_back(private_variable(leaf)); },
                [&](const Variable &leaf) { found.push_back(leaf); }},
       [](const auto &) {});
  return found;
}

/// `like`, with `array(n)` or `variable(n)` for its nth leaf.
template <class Tree> Tree with_leaves(Tree like, const auto &array, const auto &variable) {
  std::size_t next = 0;
  walk(like,
       OnLeaves{[&](Array &leaf) { leaf = array(next++); },
                [&](Variable &leaf) { leaf = variable(next++); }},
       [](const auto &) {});
  return like;
}

template <class F, class... Ts> class InvocationOf final : public Invocation {
public:
  using Returned = std::invoke_result_t<F &, Ts...>;
  using Tree = std::conditional_t<std::is_void_v<Returned>, std::tuple<>, Decayed<Returned>>;

  explicit InvocationOf(F &callable, const Ts &...arguments)
      : callable_(callable), arguments_(arguments...) {}

  Variable variable(std::size_t leaf) const override {
    if (leaves_.empty())
      std::apply([&](const Ts &...arguments) { (add_leaves(arguments), ...); }, arguments_);
    return leaves_[leaf];
  }

  std::vector<Variable> run(std::vector<Variable> leaves, std::any &structure) const override {
    auto given = with_leaves(
        std::tuple<Ts...>(arguments_), [&](std::size_t leaf) { return leaves[leaf].value(); },
        [&](std::size_t leaf) { return leaves[leaf]; });
    if constexpr (std::is_void_v<Returned>) {
      std::apply(callable_, std::move(given));
      return {};
    } else {
      const Tree result = std::apply(callable_, std::move(given));
      structure = tree::map([](const Array &) { return Array(); }, result);
      return variables_of(result);
    }
  }

private:
  void add_leaves(const auto &argument) const {
    std::ranges::copy(variables_of(argument), std::back_inserter(leaves_));
  }

  F &callable_;
  std::tuple<const Ts &...> arguments_;
  mutable std::vector<Variable> leaves_;
};

template <class F> class Compilation {
public:
  Compilation(F callable, FunctionOptions options)
      : callable_(std::make_shared<F>(std::move(callable))), cache_(std::move(options)) {}

protected:
  template <class... Ts> auto call(const Ts &...arguments) const {
    using Call = InvocationOf<F, Ts...>;
    TraceCache::Result result = with_flat_call(
        [&](const Signature &signature, std::vector<Array> arrays, const Invocation &invocation) {
          return cache_.call(signature, std::move(arrays), invocation);
        },
        arguments...);
    const auto has_variable = [&](std::size_t leaf) {
      return !result.variables.empty() && result.variables[leaf].has_value();
    };
    const auto array = [&](std::size_t leaf) {
      return has_variable(leaf) ? result.variables[leaf].value().value()
                                : std::move(result.arrays[leaf]);
    };
    const auto variable = [&](std::size_t leaf) {
      return has_variable(leaf) ? result.variables[leaf].value() : private_variable(array(leaf));
    };
    if constexpr (std::same_as<typename Call::Tree, Array>)
      return array(0);
    else if constexpr (!std::is_void_v<typename Call::Returned>)
      return with_leaves(std::any_cast<const typename Call::Tree &>(*result.structure), array,
                         variable);
  }

  /// Calls `use` with the signature and the arrays of `arguments`, and their invocation.
  template <class... Ts> auto with_flat_call(const auto &use, const Ts &...arguments) const {
    Signature signature = cache_.empty_signature();
    std::vector<Array> arrays;
    arrays.reserve(sizeof...(Ts));
    (signature.add_argument(arguments, arrays), ...);
    return use(signature, std::move(arrays), InvocationOf<F, Ts...>(*callable_, arguments...));
  }

  const TraceCache &cache() const { return cache_; }

private:
  std::shared_ptr<F> callable_;
  TraceCache cache_;
};

} // namespace detail

/// A callable with the parameters of `F` that runs as compiled code. Copies share their traces,
/// and many threads may call one at once.
template <class F>
class Function : public detail::WithParametersOf<detail::Compilation<F>, F>,
                 public detail::ExportsOfSpecs<Function<F>> {
public:
  using detail::WithParametersOf<detail::Compilation<F>, F>::WithParametersOf;

  /// The program for these arguments at one `stage`: "ndarray", "linalg", "llvm", "ptx" or
  /// "stablehlo". None needs a GPU.
  template <class... Ts> std::string ir(std::string_view stage, const Ts &...arguments) const {
    return ir(IrOptions{.stage = std::string(stage)}, arguments...);
  }

  /// The same with keywords: `f.ir({.stage = "linalg", .locations = true}, x)`.
  template <class... Ts> std::string ir(const IrOptions &options, const Ts &...arguments) const {
    return inspect([&](const auto &...flat) { return this->cache().ir(options, flat...); },
                   arguments...);
  }

  /// Runs the function a few times, and gives a table of its kernels: what each fused, its vector
  /// lanes and threads, the bytes that it moves, and its time. The table is for people to read.
  template <class... Ts> std::string explain(const Ts &...arguments) const {
    return inspect([&](const auto &...flat) { return this->cache().explain(flat...); },
                   arguments...);
  }

  /// Compiles it for the CPU at once. Each of `arguments` is the `Spec` of an array, or else an
  /// argument whose arrays only lend their specs. A C++ number that becomes an array has a buffer
  /// of its own type.
  template <class... Ts> Compiled compile(const Ts &...arguments) const {
    return inspect_buffers([&](const auto &...flat) { return this->cache().compile(flat...); },
                           detail::example_of(arguments)...);
  }

  /// Writes `path` with ".o" and with ".h": an object file and a C header, which need no tnp.
  /// `arguments` are as for `compile`. For up to 12 specs there is `export_to(path, specs...,
  /// options)` too.
  template <class... Ts>
  void export_like(const std::filesystem::path &path, const ExportOptions &options,
                   const Ts &...arguments) const {
    inspect_buffers([&](const auto &...flat) { this->cache().export_to(path, options, flat...); },
                    detail::example_of(arguments)...);
  }

  /// How often the callable has been traced.
  std::int64_t trace_count() const { return this->cache().trace_count(); }
  /// Forgets every trace, and with them the arrays that they captured.
  void clear_cache() const { this->cache().clear(); }

private:
  auto inspect(const auto &use, const auto &...arguments) const {
    return this->convert(
        [&](const auto &...converted) { return this->with_flat_call(use, converted...); },
        arguments...);
  }

  /// The same, and `use` gets the dtypes of the buffers too.
  auto inspect_buffers(const auto &use, const auto &...examples) const {
    const auto use_converted = [&](const auto &...converted) {
      std::vector<DType> buffers;
      (detail::add_buffer_dtypes(examples, converted, buffers), ...);
      return this->with_flat_call([&](const auto &...flat) { return use(flat..., buffers); },
                                  converted...);
    };
    return this->convert(use_converted, examples...);
  }
};

/// Compiles `callable`, whose arguments and result are trees. It is traced once for each
/// signature: the trees' structure, each array's shape, dtype and device, each static value, and
/// the device scope.
/// Arrays that it closes over are captured as they are at that time. Each call reads and writes a
/// `Variable`, be it an argument or captured, as the plain call would.
template <class F> Function<F> function(F callable, FunctionOptions options = {}) {
  return Function<F>(std::move(callable), std::move(options));
}

/// JAX's name for `function`. A C++ function says in its parameters' types what is static.
template <class F> Function<F> jit(F callable, FunctionOptions options = {}) {
  return function(std::move(callable), std::move(options));
}

} // namespace tnp
