// A call's entry reads:
//
//   {"target": "mpi.all_reduce", "effect": true, "attributes": {"purpose": "a sum", "ranks": 2},
//    "operands": [{"dtype": "float32", "shape": [3]}],
//    "results": [{"dtype": "float32", "shape": [3]}]}
//
// An extent that is known only at run time is -1. Each call then passes all of its extents.
#include "Codegen/LLVM/CallTable.h"

#include "Core/Assert.h"
#include "Core/DTypes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <charconv>

namespace json = llvm::json;

namespace tnp::codegen {

static json::Value write(const auto &plain) { return plain; }
static json::Value write(const core::Dims &list) { return json::Array(list); }

/// JSON has no infinities, and does not tell 1.0 from 1. So a float is the shortest text that reads
/// back exactly, in an object that tells it from a string.
static json::Value write(double number) {
  std::array<char, 32> text{};
  char *const end = std::to_chars(text.begin(), text.end(), number).ptr;
  return json::Object{{"float", std::string(text.begin(), end)}};
}

static core::Dims readList(const json::Array &list) {
  core::Dims integers;
  for (const json::Value &integer : list)
    integers.push_back(integer.getAsInteger().value());
  return integers;
}

static core::CallAttribute readAttribute(const json::Value &value) {
  if (const std::optional<bool> flag = value.getAsBoolean())
    return *flag;
  if (const std::optional<int64_t> integer = value.getAsInteger())
    return *integer;
  if (const std::optional<llvm::StringRef> text = value.getAsString())
    return text->str();
  if (const json::Array *list = value.getAsArray())
    return readList(*list);
  const llvm::StringRef text = value.getAsObject()->getString("float").value();
  double number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

static json::Value write(std::span<const Spec> specs) {
  json::Array list;
  for (const auto &[shape, dtype] : specs)
    list.push_back(json::Object{{"dtype", llvm::StringRef(name(dtype))}, {"shape", write(shape)}});
  return list;
}

static std::vector<Spec> readSpecs(const json::Array &list) {
  std::vector<Spec> specs;
  for (const json::Value &spec : list)
    specs.push_back({readList(*spec.getAsObject()->getArray("shape")),
                     core::dtypeNamed(spec.getAsObject()->getString("dtype").value()).value()});
  return specs;
}

std::string writeCallTable(llvm::ArrayRef<core::CallSite> sites) {
  json::Array table;
  for (const core::CallSite &site : sites) {
    json::Object attributes;
    for (const auto &[key, value] : site.call.attributes)
      attributes[key] = std::visit([](const auto &held) { return write(held); }, value);
    table.push_back(json::Object{{"target", llvm::StringRef(site.call.name())},
                                 {"effect", site.call.hasEffect},
                                 {"attributes", std::move(attributes)},
                                 {"operands", write(site.operands)},
                                 {"results", write(site.results)}});
  }
  return llvm::formatv("{0}", json::Value(std::move(table)));
}

std::vector<core::CallSite> readCallTable(llvm::StringRef text) {
  const json::Value table = llvm::cantFail(json::parse(text));
  TNP_ASSERT(table.getAsArray(), "only `writeCallTable` writes a table of calls");
  std::vector<core::CallSite> sites;
  for (const json::Value &value : *table.getAsArray()) {
    const json::Object &entry = *value.getAsObject();
    core::Call call(entry.getString("target").value());
    call.hasEffect = entry.getBoolean("effect").value();
    for (const auto &[key, attribute] : *entry.getObject("attributes"))
      call.attributes.emplace(key.str(), readAttribute(attribute));
    sites.emplace_back(std::move(call), readSpecs(*entry.getArray("operands")),
                       readSpecs(*entry.getArray("results")));
  }
  return sites;
}

} // namespace tnp::codegen
