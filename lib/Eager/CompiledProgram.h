// A program as machine code, called on arrays.
#pragma once

#include "Eager/Dispatch.h"
#include "Jit/Compile.h"

namespace tnp::eager {

class OpenAxes;

class CompiledProgram {
public:
  CompiledProgram(const core::Program &program, compiler::Executable executable);

  /// Whether code for `device` can use the memory of `x` as it is: there, row-major and aligned.
  static bool isReadable(const Array &x, Device device);
  /// `x`, or a copy if code for `device` could not read it as it is.
  static Array asInput(const Array &x, Device device);

  /// The inputs must have memory. Throws the error of a check that fails, with its location in
  /// `source`. That is the caller's own program: code serves all programs of one structure.
  ///
  /// The program's open symbols take their values from the shapes of the inputs. The caller has
  /// seen to it that those are in range and agree.
  ///
  /// A tied input is overwritten, and is its own output. It must be readable as it is, and overlap
  /// no other input. After an error it holds old elements, new ones, or some of each.
  Arrays operator()(Arrays inputs, const core::Program *source = nullptr) const;

private:
  struct Output {
    Spec spec;
    /// The position of the input that is tied to it.
    std::optional<std::size_t> input = {};
  };

  /// What `operator()` does. `call` knows the extents, at no cost if they are static.
  template <class Call> Arrays run(Arrays &inputs, const core::Program *source, Call &call) const;

  compiler::Executable executable;
  std::vector<Output> outputs;
  bool isLong = false;
  /// Null if every extent of the program is a number.
  std::shared_ptr<const OpenAxes> open;
};

} // namespace tnp::eager
