// The error for a traced value that is read, in parts that an interpreter can put in its own words.
#pragma once

#include "tnp/array.h"
#include "tnp/error.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tnp::detail {

/// What a traced value depends on.
struct Sources {
  /// As in "argument 'train'".
  std::string names;
  /// How to make them known while tracing. It is empty if there is no way.
  std::string remedy = {};
};

/// What the value was wanted for.
struct Use {
  /// As in "to index a NumPy array". It is empty if that is unknown.
  std::string purpose;
  /// How to get there without reading the value.
  std::string remedy;
};

/// Its message names the function, the value's use and its sources, and the remedies for both.
class TNP_API UnreadableValue : public TracerError {
public:
  UnreadableValue(std::string function, Sources sources, const Use &use);

  /// The same error, from a reader that knows what the value was for.
  UnreadableValue for_use(const Use &use) const;

private:
  /// Shared, since copying an exception must not throw.
  std::shared_ptr<const std::pair<std::string, Sources>> cause_;
};

/// Describes the values at these positions, which ascend, of a list that was given a name.
using SourceNamer = std::function<Sources(const std::vector<std::size_t> &)>;

/// Tells the innermost trace what the traced code calls `values`. `namer` runs only for an error.
TNP_API void name_sources(const std::vector<Array> &values, SourceNamer namer);

} // namespace tnp::detail
