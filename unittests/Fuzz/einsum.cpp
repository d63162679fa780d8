// Any subscripts are refused with a ValueError, or give a product of ones: the same whole number in
// each element.
#include <tnp/tnp.h>

#include <fuzzer/FuzzedDataProvider.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  std::vector<tnp::Array> operands(input.ConsumeIntegralInRange(0, 4));
  for (tnp::Array &operand : operands) {
    tnp::Shape shape;
    for (int axes = input.ConsumeIntegralInRange(0, 4); axes > 0; --axes)
      shape.push_back(input.ConsumeIntegralInRange(0, 2));
    operand = tnp::ones(shape);
  }
  tnp::Array result;
  try {
    result = tnp::einsum(input.ConsumeRemainingBytesAsString(), operands);
  } catch (const tnp::ValueError &) {
    return 0;
  }
  const std::vector<double> values = result.to_vector<double>();
  for (const double value : values)
    if (value != std::floor(values[0]))
      std::abort();
  return 0;
}
