// Runs the tests. With `--device=NAME`, all of them run in a scope of that device.
#include <gmock/gmock.h>
#include <tnp/device.h>

#include <optional>
#include <string_view>

int main(int argc, char **argv) {
  constexpr std::string_view kFlag = "--device=";
  testing::InitGoogleMock(&argc, argv);
  std::optional<tnp::DeviceScope> scope;
  if (const std::string_view last = argv[argc - 1]; last.starts_with(kFlag))
    scope.emplace(last.substr(kFlag.size()));
  return RUN_ALL_TESTS();
}
