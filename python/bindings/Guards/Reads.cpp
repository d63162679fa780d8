// Finds the use of each loaded value from the few instructions that follow the load. Those always
// run next, whatever jumps there are, so no analysis of the control flow is needed.
#include "Reads.h"

#include "../CodeSlot.h"
#include "Bytecode.h"

#include <algorithm>
#include <unordered_map>

namespace tnp::python {

static bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool onlyMutates(std::string_view method) {
  return isAmong(method, {"add", "append", "appendleft", "clear", "discard", "extend", "insert",
                          "remove", "reverse", "sort", "update"});
}

bool Use::merge(const Use &other) {
  bool isNew = (other.flags & ~flags) != 0;
  flags |= other.flags;
  for (const auto &[key, use] : other.items) {
    const auto found =
        std::ranges::find_if(items, [&](const auto &item) { return item.first.is(key); });
    if (found == items.end()) {
      items.emplace_back(key, use);
      isNew = true;
    } else {
      isNew |= found->second.merge(use);
    }
  }
  return isNew;
}

namespace {
using Op = Instruction::Op;

std::string_view textOf(nb::handle name) {
  std::string_view text;
  return nb::try_cast(name, text) ? text : std::string_view();
}

/// Collects the uses of names of one kind.
class Names {
public:
  explicit Names(UsesByName &uses) : uses(uses) {}

  void add(nb::handle name, const Use &use) {
    const auto [position, isNew] = positions.try_emplace(name.ptr(), uses.size());
    if (isNew)
      uses.emplace_back(nb::borrow(name), use);
    else
      uses[position->second].second.merge(use);
  }

private:
  UsesByName &uses;
  std::unordered_map<PyObject *, std::size_t> positions;
};

class Analysis {
public:
  Analysis(nb::handle code, nb::handle moduleGlobals, Reads &reads)
      : instructions(decode(code)), moduleGlobals(moduleGlobals), reads(reads) {}

  void run() {
    for (std::size_t i = 0; i < instructions.size(); ++i)
      visit(i);
    // A package has handlers everywhere, and each would add its names to the checks of each object.
    if (catchesErrors && reads.origin == Origin::User)
      for (auto &[name, use] : reads.attributes)
        use.flags |= Use::kOptional;
  }

private:
  void visit(std::size_t i) {
    const nb::handle name = instructions[i].operand;
    switch (instructions[i].op) {
    case Op::LoadGlobal:
      noteBuiltin(i);
      return globals.add(name, useOf(i));
    case Op::LoadCell:
      return cells.add(name, useOf(i));
    case Op::LoadAttribute:
      noteAttribute(textOf(name));
      return attributes.add(name, useOf(i));
    case Op::StoreGlobal:
      return globals.add(name, {Use::kAssigned});
    case Op::StoreCell:
      return cells.add(name, {Use::kAssigned});
    case Op::StoreAttribute:
      return attributes.add(name, {Use::kAssigned});
    case Op::StoreItem:
    case Op::InPlaceOperator:
      reads.traits |= Reads::kMutatesContainers;
      return;
    case Op::Is:
      reads.traits |= opAt(i - 1) == Op::LoadConstant ? 0 : Reads::kComparesIdentities;
      return;
    case Op::MatchClass:
      reads.traits |= Reads::kReadsAnyAttribute;
      return;
    case Op::Catch:
      catchesErrors |= opAt(i + 1) != Op::ExitWith;
      return;
    case Op::Import:
      return noteImport(i);
    default:
      return;
    }
  }

  Op opAt(std::size_t i) const { return i < instructions.size() ? instructions[i].op : Op::Other; }

  bool isAt(std::size_t i, std::initializer_list<Op> ops) const {
    return std::ranges::all_of(ops, [&](Op op) { return opAt(i++) == op; });
  }

  /// Whether instruction `i` loads a string or an integer.
  bool isKeyAt(std::size_t i) const {
    return opAt(i) == Op::LoadConstant && (PyUnicode_CheckExact(instructions[i].operand.ptr()) ||
                                           PyLong_CheckExact(instructions[i].operand.ptr()));
  }

  /// The use of the value that instruction `i` leaves on the stack.
  Use useOf(std::size_t i) const {
    if (const auto found = builtinArguments.find(i); found != builtinArguments.end())
      return {found->second};
    const std::size_t next = i + 1;
    const auto item = [&](std::size_t key, Use use, Use::Flags more = 0) {
      use.flags |= more;
      return Use{Use::kValue, {{nb::borrow(instructions[key].operand), std::move(use)}}};
    };
    if (isAt(next, {Op::LoadConstant, Op::InPlaceOperator}))
      return {Use::kCounted};
    if (isKeyAt(next) && opAt(next + 1) == Op::LoadItem)
      return item(next, useOf(next + 1));
    if (isKeyAt(next) && opAt(next + 1) == Op::StoreItem)
      return item(next, {Use::kAssigned});
    // As in `counts["calls"] += 1`.
    if (isKeyAt(next) && isAt(next + 1, {Op::Copy, Op::Copy, Op::LoadItem}))
      return item(next, useOf(next + 3), Use::kAssigned);
    if (isAt(next, {Op::LoadLocal, Op::StoreItem}))
      return {Use::kValue | Use::kMutated};
    if (opAt(next) != Op::LoadAttribute)
      return {Use::kWhole};

    const std::string_view attribute = textOf(instructions[next].operand);
    if (isAmong(attribute, {"dtype", "ndim", "shape", "size"}))
      return {Use::kValue};
    if (onlyMutates(attribute))
      return {Use::kValue | Use::kMutated};
    if (attribute == "get" && isKeyAt(next + 1) && !simpleArguments(next).empty())
      return item(next + 1, {Use::kWhole});
    return {Use::kWhole};
  }

  /// The last instruction of each argument, if `callee` is called with nothing but constants and
  /// dotted names. Else it is empty.
  std::vector<std::size_t> simpleArguments(std::size_t callee) const {
    std::vector<std::size_t> ends;
    for (std::size_t i = callee + 1;; ++i) {
      const Op op = opAt(i);
      if (op == Op::LoadConstant || op == Op::LoadLocal || op == Op::LoadGlobal ||
          op == Op::LoadCell)
        ends.push_back(i);
      else if (op == Op::LoadAttribute && !ends.empty())
        ends.back() = i;
      else if (op == Op::Call && instructions[i].count == ends.size())
        return ends;
      else
        return {};
    }
  }

  /// Some builtins read less of their arguments than another function may, and some read more.
  void noteBuiltin(std::size_t i) {
    const std::string_view name = textOf(instructions[i].operand);
    if (name == "len") {
      if (const std::vector<std::size_t> arguments = simpleArguments(i); arguments.size() == 1)
        builtinArguments[arguments[0]] = Use::kValue | Use::kLength;
    } else if (isAmong(name, {"dir", "getattr", "hasattr", "vars"})) {
      noteReflection(simpleArguments(i));
    } else if (name == "globals") {
      reads.globals.flags |= Use::kWhole;
    } else if (name == "AttributeError") {
      catchesErrors = true;
    } else if (name == "id") {
      reads.traits |= Reads::kComparesIdentities;
    }
    if (isAmong(name, {"delattr", "globals", "setattr", "vars"}))
      reads.traits |= Reads::kAssignsAnyName;
    if (isAmong(name, {"attrgetter", "methodcaller"}))
      reads.traits |= Reads::kReadsAnyAttribute;
  }

  /// `getattr` or its kin is called with these `arguments`.
  void noteReflection(const std::vector<std::size_t> &arguments) {
    if (arguments.size() > 1 && isKeyAt(arguments[1]) &&
        PyUnicode_CheckExact(instructions[arguments[1]].operand.ptr())) {
      PyObject *name = instructions[arguments[1]].operand.inc_ref().ptr();
      PyUnicode_InternInPlace(&name);
      attributes.add(nb::steal(name), {Use::kWhole | Use::kOptional});
    } else if (!arguments.empty() && opAt(arguments[0]) != Op::LoadLocal) {
      builtinArguments[arguments[0]] = Use::kWhole | Use::kAttributes;
    } else {
      reads.traits |= Reads::kReadsAnyAttribute;
    }
  }

  void noteAttribute(std::string_view name) {
    if (onlyMutates(name) || isAmong(name, {"pop", "popitem", "popleft", "setdefault"}))
      reads.traits |= Reads::kMutatesContainers;
    if (isAmong(name, {"__delattr__", "__dict__", "__setattr__"}))
      reads.traits |= Reads::kAssignsAnyName;
    if (isAmong(name, {"__getattribute__", "attrgetter", "methodcaller"}))
      reads.traits |= Reads::kReadsAnyAttribute;
  }

  /// Two constants precede an import: the number of leading dots, and the names to take.
  void noteImport(std::size_t i) {
    std::string name(textOf(instructions[i].operand));
    int dots = 0;
    if (opAt(i - 2) == Op::LoadConstant && nb::try_cast(instructions[i - 2].operand, dots) &&
        dots > 0) {
      std::string_view package = textAt(moduleGlobals, "__package__");
      while (--dots > 0)
        package = package.substr(0, package.rfind('.'));
      name = std::string(package) + (name.empty() ? "" : ".") + name;
    }
    // `import a.b` binds `a`.
    reads.modules.push_back(name.substr(0, name.find('.')));
    reads.modules.push_back(std::move(name));
  }

  const std::vector<Instruction> instructions;
  const nb::handle moduleGlobals;
  Reads &reads;
  /// Whether it may go on after an attribute was missing.
  bool catchesErrors = false;
  Names globals{reads.globals.items}, cells{reads.cells}, attributes{reads.attributes};
  /// The uses of the instructions whose values go into a builtin.
  std::unordered_map<std::size_t, Use::Flags> builtinArguments;
};

/// The few functions of the libraries that bear on what the user's code reads.
Reads::Traits traitsOfLibraryCode(std::string_view module, std::string_view function) {
  if (module.ends_with("importlib._bootstrap") || module == "_frozen_importlib")
    return function == "_find_and_load" ? Reads::kImports : 0;
  if ((module == "dataclasses" && isAmong(function, {"asdict", "astuple"})) ||
      (module == "tnp._nodes" && function == "_dataclass_container.<locals>.children_of"))
    return Reads::kReadsFields;
  if (isAmong(function, {"Pool._check_running", "Thread.start", "ThreadPoolExecutor.submit"}))
    return Reads::kUsesThreads;
  return 0;
}

CodeSlot<Reads> &slot() {
  static CodeSlot<Reads> instance;
  return instance;
}

} // namespace

const Reads *knownReadsOf(nb::handle code) { return slot().find(code); }

void hideCode(nb::handle code) {
  slot().keep(code, std::make_unique<Reads>(Reads{.origin = Origin::Library}));
}

const Reads &readsOf(nb::handle code, nb::handle globals) {
  if (const Reads *known = knownReadsOf(code))
    return *known;
  auto *const object = reinterpret_cast<PyCodeObject *>(code.ptr());
  auto reads = std::make_unique<Reads>();
  reads->origin = originOfGlobals(globals);
  if (reads->origin == Origin::Library) {
    reads->traits = traitsOfLibraryCode(textAt(globals, "__name__"), textOf(object->co_qualname));
  } else {
    Analysis(code, globals, *reads).run();
    for (const nb::handle constant : nb::handle(object->co_consts))
      if (PyCode_Check(constant.ptr()))
        reads->nested.push_back(constant);
  }
  return slot().keep(code, std::move(reads));
}

} // namespace tnp::python
