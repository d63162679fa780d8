// The text of single elements, as NumPy's default print options give it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tnp::numpy {

/// One word for each of `values`. The words share a width and a notation, so that columns line up.
/// @{
std::vector<std::string> formatElements(const std::vector<bool> &values);
std::vector<std::string> formatElements(const std::vector<std::int64_t> &values);
std::vector<std::string> formatElements(const std::vector<float> &values);
std::vector<std::string> formatElements(const std::vector<double> &values);
/// @}

/// Python's `str` of a NumPy scalar. A float has as many digits as it takes to read it back.
/// @{
std::string formatScalar(bool value);
std::string formatScalar(std::int64_t value);
std::string formatScalar(float value);
std::string formatScalar(double value);
/// @}

} // namespace tnp::numpy
