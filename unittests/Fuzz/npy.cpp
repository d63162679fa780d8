// Any bytes are refused with a ValueError, or are an array that survives saving and loading.
#include <tnp/error.h>
#include <tnp/files.h>

#include <sstream>

static std::string bytesOf(const tnp::Array &array) {
  std::ostringstream file;
  tnp::save(file, array);
  return file.str();
}

static tnp::Array arrayOf(const std::string &bytes) {
  std::istringstream file(bytes);
  return tnp::load(file);
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  tnp::Array array;
  try {
    array = arrayOf({data, size});
  } catch (const tnp::ValueError &) {
    return 0;
  }
  const std::string saved = bytesOf(array);
  const tnp::Array again = arrayOf(saved);
  if (again.spec() != array.spec() || bytesOf(again) != saved)
    std::abort();
  return 0;
}
