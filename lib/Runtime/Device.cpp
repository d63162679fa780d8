// Finds a device by its name.
#include "tnp/device.h"

#include "Core/Text.h"
#include "tnp/error.h"

#include <regex>

namespace tnp {

Device::Device(std::string_view name) {
  static const std::regex kCpu("(/job:localhost/replica:0/task:0)?/?(device:)?cpu(:0)?",
                               std::regex::icase);
  if (!std::regex_match(name.begin(), name.end(), kCpu))
    core::fail<DeviceError>("there is no device \"", name, "\"; there is ", this->name());
}

} // namespace tnp
