// The graph's growth through the attributes of objects, classes and modules.
#include "ReadGraph.h"

#include "Values.h"

namespace tnp::python {
using Kind = Access::Kind;

static PyTypeObject *asType(nb::handle type) {
  return reinterpret_cast<PyTypeObject *>(type.ptr());
}

static bool isSpecial(nb::handle name) {
  std::string_view text;
  return !nb::try_cast(name, text) || (text.starts_with("__") && text.ends_with("__"));
}

void ReadGraph::introduce(Node &node) {
  PyObject *const value = node.value.ptr();
  if (PyDict_CheckExact(value) || PyList_CheckExact(value) || PyTuple_CheckExact(value) ||
      PyCell_Check(value) || PyCode_Check(value))
    return;
  if (PyFunction_Check(value))
    return introduceFunction(node);
  if (PyType_Check(value))
    return introduceClass(node);
  if (PyModule_Check(value)) {
    static const nb::handle kGetattr = interned("__getattr__");
    const nb::handle globals = PyModule_GetDict(value);
    if (const Origin origin = originOfGlobals(globals); origin != Origin::Library) {
      const bool hasGetattr =
          origin == Origin::User && PyDict_GetItem(globals.ptr(), kGetattr.ptr());
      addOwner({.node = &node, .origin = origin, .hasGetattr = hasGetattr});
      readAttribute(owners.back(), kGetattr, Use::kImplicit, nullptr);
    }
    return;
  }
  if (PyWeakref_Check(value)) {
    follow(node, {Kind::Referent}, Use::kWhole);
    return;
  }
  if (PyCFunction_Check(value)) {
    // A bound method of a container, such as `config.get`.
    static const nb::handle kSelf = interned("__self__");
    PyObject *const self = PyCFunction_GET_SELF(value);
    if (self && !PyModule_Check(self) &&
        !onlyMutates(reinterpret_cast<PyCFunctionObject *>(value)->m_ml->ml_name))
      follow(node, {Kind::Attribute, nb::borrow(kSelf)}, Use::kWhole);
    return;
  }
  introduceObject(node);
}

void ReadGraph::introduceClass(Node &node) {
  // That of a dataclass is a library's closure, whose cells each call would check for nothing.
  static const nb::handle kRepr = interned("__repr__");
  const Origin origin = originOfClass(node.value);
  if (origin == Origin::Library)
    return;
  node.isInstalled = origin == Origin::Installed;
  addOwner({&node, origin});
  const PyTypeObject *const type = asType(node.value);
  for (const nb::handle base : nb::handle(type->tp_mro))
    if (originOfClass(base) != Origin::Library)
      for (const auto [name, member] : nb::borrow<nb::dict>(asType(base)->tp_dict))
        if (PyCallable_Check(member.ptr()) && isSpecial(name) && !name.is(kRepr))
          follow(node, {Kind::ClassAttribute, nb::borrow(name)}, Use::kImplicit);
  // `super()` finds the attributes that this class overrides.
  for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(type->tp_bases); ++index)
    if (originOfClass(PyTuple_GET_ITEM(type->tp_bases, index)) != Origin::Library)
      follow(node, {Kind::Base, {}, index}, Use::kValue);
  if (originOfClass(node.value.type()) != Origin::Library)
    follow(node, {Kind::Type}, Use::kValue);
}

ReadGraph::ClassFacts ReadGraph::factsOf(nb::handle type) {
  static const nb::handle kGetattr = interned("__getattr__");
  ClassFacts facts{.origin = originOfClass(type),
                   .hasGetattr = _PyType_Lookup(asType(type), kGetattr.ptr()) != nullptr};
  for (const nb::handle base : nb::handle(asType(type)->tp_mro)) {
    const Origin origin = originOfClass(base);
    facts.hasInstalledBase |= origin == Origin::Installed;
    if (origin != Origin::Library)
      continue;
    facts.hasLibraryBase |= asType(base) != &PyBaseObject_Type;
    const std::span<const Inside> insides = insidesOf(base);
    facts.insides.insert(facts.insides.end(), insides.begin(), insides.end());
  }
  return facts;
}

void ReadGraph::introduceObject(Node &node) {
  static const nb::handle kDType = interned("dtype");
  const nb::handle type = node.value.type();
  auto known = classes.find(type.ptr());
  if (known == classes.end())
    known = classes.emplace(type.ptr(), factsOf(type)).first;
  const ClassFacts &facts = known->second;

  node.hasLibraryState = facts.hasLibraryBase;
  if (facts.origin != Origin::Library)
    follow(node, {Kind::Type}, Use::kValue);
  for (const Inside &inside : facts.insides)
    follow(node, {inside.isMethod ? Kind::Method : Kind::Attribute, nb::borrow(inside.name)},
           Use::kWhole);
  // A class that is all Python keeps its elements in attributes, which are followed anyway.
  if (facts.hasLibraryBase || PyObject_CheckBuffer(node.value.ptr()))
    node.elements = Elements::layoutOf(node.value);
  if (isNumPy(node.value))
    follow(node, {Kind::Attribute, nb::borrow(kDType)}, Use::kValue);
  // These read the attributes that they were given the names of.
  if (const std::string_view name = asType(type)->tp_name;
      name == "operator.attrgetter" || name == "operator.methodcaller")
    addTraits(Reads::kReadsAnyAttribute, Origin::User);
  addOwner({&node, facts.origin, facts.hasInstalledBase, facts.hasGetattr});
}

void ReadGraph::addOwner(Owner owner) {
  PyTypeObject *const type = Py_TYPE(owner.node->value.ptr());
  if (isThreadLocal(owner.node->value))
    owner.toDict = Kind::ThreadNamespace;
  if (!PyType_Check(owner.node->value.ptr()) &&
      (type->tp_dictoffset != 0 || PyType_HasFeature(type, Py_TPFLAGS_MANAGED_DICT) ||
       owner.toDict == Kind::ThreadNamespace))
    owner.dict = Access{owner.toDict}.from(owner.node->value);
  const Owner &added = owners.emplace_back(std::move(owner));
  ownersByNode[added.node] = &added;
  for (PyObject *name : attributeNames)
    readAttribute(added, name, 0, &attributes[name]);
  if (isReadInFull(added))
    tasks.push_back({added.node, nullptr, Use::kAttributes});
}

void ReadGraph::readAttribute(const Owner &owner, nb::handle name, Use::Flags flags,
                              const Use *use) {
  static const nb::handle kDict = interned("__dict__");
  Node &node = *owner.node;
  const bool isFunction = PyFunction_Check(node.value.ptr());
  const bool isOptional = use && (use->flags & Use::kOptional) && !isFunction;
  if (PyType_Check(node.value.ptr())) {
    if (name.is(kDict))
      tasks.push_back({&node, nullptr, Use::kAttributes});
    else if (isOptional || _PyType_Lookup(asType(node.value), name.ptr()))
      follow(node, {Kind::ClassAttribute, nb::borrow(name)}, flags, use);
    return;
  }
  PyObject *const inClass = _PyType_Lookup(Py_TYPE(node.value.ptr()), name.ptr());
  if (name.is(kDict)) {
    if (owner.dict && !isFunction && !PyModule_Check(node.value.ptr()))
      follow(node, {owner.toDict}, flags, use);
  } else if (inClass && Py_IS_TYPE(inClass, &PyMemberDescr_Type)) {
    if (!isSpecial(name))
      follow(node, {Kind::Attribute, nb::borrow(name)}, flags, use);
  } else if (owner.dict) {
    // An attribute that is added to the instance later would hide that of the class.
    const bool canBeHidden =
        inClass && owner.origin == Origin::User && !isFunction && !Py_TYPE(inClass)->tp_descr_set;
    if (isOptional || canBeHidden || (owner.hasGetattr && use) ||
        PyDict_GetItem(owner.dict.ptr(), name.ptr()))
      follow(follow(node, {owner.toDict}, Use::kValue), {Kind::Item, nb::borrow(name)}, flags, use);
  }
}

void ReadGraph::readAllAttributes(const Owner &owner) {
  Node &node = *owner.node;
  const auto read = [&](nb::handle name) {
    if (!isSpecial(name))
      readAttribute(owner, name, Use::kWhole, nullptr);
  };
  if (owner.dict) {
    follow(follow(node, {owner.toDict}, Use::kValue), {Kind::Length}, Use::kValue);
    for (const nb::handle name : nb::borrow<nb::dict>(owner.dict).keys())
      read(name);
  }
  const bool isClass = PyType_Check(node.value.ptr());
  // Of a package's classes only the slots count, or this would lead through all of the package.
  for (const nb::handle base : nb::handle(asType(isClass ? node.value : node.value.type())->tp_mro))
    if (const Origin origin = originOfClass(base); origin != Origin::Library)
      for (const auto [name, member] : nb::borrow<nb::dict>(asType(base)->tp_dict))
        if (origin == Origin::User || Py_IS_TYPE(member.ptr(), &PyMemberDescr_Type))
          read(name);
  if (!isClass && owner.origin == Origin::User)
    follow(node, {Kind::Type}, Use::kValue | Use::kAttributes);
}

/// Code that computes the name of an attribute is taken to read the objects of its own side.
bool ReadGraph::isReadInFull(const Owner &owner) const {
  const nb::handle value = owner.node->value;
  if ((allTraits & Reads::kReadsFields) && hasFields(value))
    return true;
  if ((allTraits & Reads::kReadsAnyAttribute) && owner.hasInstalledBase)
    return true;
  return (userTraits & Reads::kReadsAnyAttribute) && !PyFunction_Check(value.ptr()) &&
         (owner.origin == Origin::User || isRecord(value));
}

} // namespace tnp::python
