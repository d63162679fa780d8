// Checks and keeps the options of printing.
#include "NumPy/Printing/PrintOptions.h"

#include "Core/Text.h"
#include "Runtime/Process/Fork.h"

#include <algorithm>
#include <mutex>

namespace tnp {

/// Far beyond the last digit of any float64, and still a short string.
constexpr std::int64_t kHighestPrecision = 10'000;

static std::mutex optionsMutex;

static PrintOptions &currentOptions() {
  static PrintOptions options{.precision = 8,
                              .threshold = 1000,
                              .edgeitems = 3,
                              .linewidth = 75,
                              .suppress = false,
                              .nanstr = "nan",
                              .infstr = "inf",
                              .sign = "-",
                              .floatmode = "maxprec"};
  return options;
}

static void requireOneOf(std::string_view option, const std::optional<std::string> &given,
                         std::initializer_list<std::string_view> choices) {
  if (!given || std::ranges::find(choices, *given) != choices.end())
    return;
  std::string list;
  for (std::string_view choice : choices)
    list += core::text('"', choice, "\", ");
  core::fail<ValueError>("set_printoptions: ", option, " must be one of ", list, "got \"", *given,
                         '"');
}

/// Checks `options`, and puts those that are given into `all`.
static void update(PrintOptions &all, const PrintOptions &options) {
  if (const std::int64_t digits = options.precision.value_or(0);
      digits < 0 || digits > kHighestPrecision)
    core::fail<ValueError>("set_printoptions: precision must be from 0 to ", kHighestPrecision,
                           ", got ", digits);
  if (const std::int64_t items = options.edgeitems.value_or(0); items < 0)
    core::fail<ValueError>("set_printoptions: edgeitems cannot be negative, got ", items);
  requireOneOf("sign", options.sign, {"-", "+", " "});
  requireOneOf("floatmode", options.floatmode, {"fixed", "unique", "maxprec", "maxprec_equal"});

  const auto take = [&](auto... members) {
    ((all.*members = options.*members ? options.*members : all.*members), ...);
  };
  take(&PrintOptions::precision, &PrintOptions::threshold, &PrintOptions::edgeitems,
       &PrintOptions::linewidth, &PrintOptions::suppress, &PrintOptions::nanstr,
       &PrintOptions::infstr, &PrintOptions::sign, &PrintOptions::floatmode);
}

void set_printoptions(const PrintOptions &options) {
  const runtime::ForkSafeLock lock(optionsMutex);
  update(currentOptions(), options);
}

PrintOptions numpy::printOptionsWith(const PrintOptions &changes) {
  PrintOptions all = get_printoptions();
  update(all, changes);
  return all;
}

PrintOptions get_printoptions() {
  const runtime::ForkSafeLock lock(optionsMutex);
  return currentOptions();
}

} // namespace tnp
