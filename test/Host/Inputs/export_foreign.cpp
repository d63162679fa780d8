// Exports a function that calls a foreign one, to the path in its argument.
#include <tnp/tnp.h>

int main(int, char **arguments) {
  const auto lookUp = tnp::foreign("look_up", [](const tnp::Buffers &) {}, {{2}, tnp::float64});
  tnp::function([&](const tnp::Array &keys) {
    return tnp::sum(lookUp(keys) * lookUp(keys - 1));
  }).export_to(arguments[1], tnp::Spec{{2}, tnp::int64}, {.name = "total"});
}
