// Evenly spaced numbers, and grids.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

/// The keywords of `linspace` and `geomspace`.
struct SpaceOptions {
  /// Whether `stop` is the last sample.
  bool endpoint = true;
  std::optional<DType> dtype = std::nullopt;
  /// Where the samples' axis goes, if the bounds have axes.
  std::int64_t axis = 0;
};

/// `num` evenly spaced numbers from `start` to `stop`. An integer dtype rounds them down.
TNP_API Array linspace(const Array &start, const Array &stop, ExtentLike num = 50,
                       const SpaceOptions &options = {});

/// The keywords of `logspace`. The others are those of `linspace`.
struct LogspaceOptions {
  bool endpoint = true;
  Array base = 10.0;
  std::optional<DType> dtype = std::nullopt;
  std::int64_t axis = 0;
};

/// `base` to the powers that `linspace` gives.
TNP_API Array logspace(const Array &start, const Array &stop, ExtentLike num = 50,
                       const LogspaceOptions &options = {});
/// `num` numbers from `start` to `stop`, each a constant multiple of the one before.
TNP_API Array geomspace(const Array &start, const Array &stop, ExtentLike num = 50,
                        const SpaceOptions &options = {});
/// The keywords of `meshgrid`.
struct GridOptions {
  /// Leaves out the repeats, so that the results only broadcast to the grid.
  bool sparse = false;
  /// "ij" gives each vector the next axis, and "xy" swaps the first two.
  std::string indexing = "xy";
};

/// For each vector, its coordinate at each point of the grid that they span.
TNP_API std::vector<Array> meshgrid(const std::vector<Array> &xi, const GridOptions &options = {});
/// Index arrays that select each combination of the given positions or masks.
TNP_API std::vector<Array> ix_(const std::vector<Array> &args);
} // namespace tnp
