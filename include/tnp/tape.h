// `GradientTape`: records ordinary code, and differentiates the record.
#pragma once

#include "tnp/tree.h"

#include <memory>
#include <optional>

namespace tnp {

namespace detail {
/// Fills each gap with zeros like its source, behind the axes of `leading`.
TNP_API std::vector<Array> or_zeros(std::vector<std::optional<Array>> found,
                                    const std::vector<Array> &sources, const Shape &leading = {});
} // namespace detail

/// The keywords of `GradientTape`.
struct TapeOptions {
  /// Keeps the record, and goes on recording, when a gradient or a Jacobian has been taken.
  bool persistent = false;
};

/// Records what its thread computes from the watched arrays, from its construction until it gives a
/// gradient or a Jacobian. Tapes nest, and work around and inside `function`.
class TNP_API GradientTape {
public:
  /// Starts to record.
  explicit GradientTape(TapeOptions options = {});
  GradientTape(const GradientTape &) = delete;
  GradientTape &operator=(const GradientTape &) = delete;
  ~GradientTape();

  /// Starts to follow each array of `sources`. As a source, a `Variable` stands for the value that
  /// it has now, whatever is written to it later.
  template <class Tree> void watch(const Tree &sources) {
    const auto watch_each = [&](const auto &source) { watch_leaf(source); };
    detail::walk(sources, detail::OnLeaves{watch_each, watch_each}, [](const auto &) {});
  }

  /// The arrays that the leaves of `sources` stand for.
  template <class Tree> std::vector<Array> source_leaves(const Tree &sources) const {
    std::vector<Array> found;
    detail::walk(sources,
                 detail::OnLeaves{[&](const Array &leaf) { found.push_back(leaf); },
                                  [&](const Variable &leaf) { found.push_back(source_of(leaf)); }},
                 [](const auto &) {});
    return found;
  }

  /// The gradient of the sum of all of `target` with respect to each array of `sources`, in their
  /// structure. A source that is unconnected or no float gets zeros.
  template <class Target, class Tree> Tree gradient(const Target &target, const Tree &sources) {
    return fill(sources, gradient_if_connected(tree::leaves(target), source_leaves(sources)));
  }

  /// The same, with each element of `target` weighted by that of `output_gradients`.
  template <class Target, class Tree>
  Tree gradient(const Target &target, const Tree &sources,
                const std::type_identity_t<Target> &output_gradients) {
    detail::require_same_structure(target, output_gradients,
                                   "gradient: output_gradients needs the structure of the target");
    return fill(sources, gradient_if_connected(tree::leaves(target), source_leaves(sources),
                                               tree::leaves(output_gradients)));
  }

  /// The derivative of each element of `target` for each of each source: the target's axes, then
  /// the source's.
  template <class Tree> Tree jacobian(const Array &target, const Tree &sources) {
    return fill(sources, jacobian_if_connected(target, source_leaves(sources)), target.shape());
  }

  /// The Jacobian of each row of `target` for that row of `source`: (b, m) by (b, n) gives
  /// (b, m, n). No row may depend on another.
  Array batch_jacobian(const Array &target, const Array &source);
  /// The same for a variable.
  Array batch_jacobian(const Array &target, const Variable &source) {
    return batch_jacobian(target, source_of(source));
  }

  /// The same three on lists, but a source that is unconnected or no float gets nothing.
  /// @{
  std::vector<std::optional<Array>>
  gradient_if_connected(const std::vector<Array> &targets, const std::vector<Array> &sources,
                        const std::optional<std::vector<Array>> &output_gradients = {});
  std::vector<std::optional<Array>> jacobian_if_connected(const Array &target,
                                                          const std::vector<Array> &sources);
  std::optional<Array> batch_jacobian_if_connected(const Array &target, const Array &source);
  /// @}

  /// Stops recording, and keeps what has been recorded.
  void pause();
  /// Records again, on the calling thread.
  void resume();

  /// What `stop_recording` returns.
  class TNP_API Pause {
  public:
    explicit Pause(GradientTape &tape);
    Pause(const Pause &) = delete;
    Pause &operator=(const Pause &) = delete;
    ~Pause();

  private:
    GradientTape &tape_;
  };

  /// Records nothing while the result lives.
  [[nodiscard]] Pause stop_recording() { return Pause(*this); }

private:
  template <class Tree>
  static Tree fill(const Tree &sources, std::vector<std::optional<Array>> found,
                   const Shape &leading = {}) {
    return tree::unflatten(sources,
                           detail::or_zeros(std::move(found), tree::leaves(sources), leading));
  }

  void watch_leaf(const Array &source);
  void watch_leaf(const Variable &source);
  Array source_of(const Variable &source) const;

  class Recorder;
  std::unique_ptr<Recorder> recorder_;
};

} // namespace tnp
