// The part of MPI that tnp uses, found at run time, so that one build serves Open MPI and MPICH.
#pragma once

#include "tnp/dtype.h"

#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace tnp::mpi {

/// Open MPI's handles are addresses and MPICH's are ints. Either travels in one such word.
using Handle = std::uintptr_t;

/// For one thread at a time. Each name must be a literal.
class Library {
public:
  /// The application's copy, if it has one.
  static const Library *alreadyLoaded();
  /// The launcher's. Throws an Error if there is none.
  static const Library &load();

  /// Calls the function whose name is `name` after "MPI_", and throws an Error if it fails.
  template <class... Words> void operator()(const char *name, Words... arguments) const {
    if (const int error = reinterpret_cast<int (*)(Words...)>(symbol("MPI_", name))(arguments...))
      fail(name, error);
  }
  /// The answer of a function that only writes one int.
  int ask(const char *name, auto... arguments) const {
    int answer = 0;
    (*this)(name, arguments..., &answer);
    return answer;
  }

  /// For a real dtype of 32 or 64 bits, the type that adds as it does.
  Handle summable(DType dtype) const;
  /// A type of 1, 2, 4 or 8 bytes.
  Handle opaque(std::int64_t bytes) const;

  Handle world() const { return constant("comm_world", 0x44000000); }
  Handle self() const { return constant("comm_self", 0x44000001); }
  Handle errorsReturn() const { return constant("errors_return", 0x54000001); }
  Handle sum() const { return constant("op_sum", 0x58000003); }
  int nobody() const { return isOpenMpi ? -2 : -1; }

private:
  static const Library *open(int mode);
  explicit Library(void *handle);
  void *symbol(const char *prefix, const char *name) const;
  Handle constant(const char *inOpenMpi, Handle inMpich) const;
  [[noreturn]] void fail(const char *name, int error) const;

  void *handle;
  bool isOpenMpi;
  mutable std::unordered_map<std::string_view, void *> found;
};

} // namespace tnp::mpi
