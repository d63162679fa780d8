// The `kernel` dialect, and what its ops have in common.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "kernel";
  let cppNamespace = "::tnp::kernel";
  let summary = "Groups of ops that run as one loop nest, and the schedules of those nests";
  let description = [{
    A kernel reads its `ins` from memory and writes what it yields to memory. The values in between
    are never stored as a whole. So the ops between kernels are all that the memory plan has to see,
    and a kernel's body is all that an emitter has to see.

    A body is always on tensors. The op around it has two forms:

    | Form | Operands | Results |
    |---|---|---|
    | On tensors | Tensors. Each of the `outs` is *tied* to the result of its position, which may take over its memory | One for each yielded value |
    | On buffers | Memrefs, with one of the `outs` for each yielded value | None |

    An extent that is known only at run time is an expression of symbols in a tensor's type, and a `?`
    in a memref's. The value of a symbol is an i64: an argument of the function that has the attribute
    `tnp.symbol`, or the result of a `kernel.bind`. A kernel takes the values of all `symbols` that it
    mentions, in the order of their indices. Its body means those wherever it mentions one, so the body
    has no arguments for them, and a stage of a sweep takes none.
  }];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
  private:
    void addSchedules();
  }];
}

def KernelOpInterface : OpInterface<"KernelOpInterface"> {
  let cppNamespace = "::tnp::kernel";
  let description = "An op whose body runs between operands and results that are in memory.";
  let methods = [
    InterfaceMethod<"The tied tensors, or else a buffer for each yielded value.",
      "::mlir::OperandRange", "getOutputs">,
    InterfaceMethod<"The same, to assign to.", "::mlir::MutableOperandRange", "getOutputsMutable">,
    InterfaceMethod<"The values of its symbols, which are its last operands.",
      "::mlir::OperandRange", "getSymbols">,
    InterfaceMethod<"The same, to assign to.", "::mlir::MutableOperandRange", "getSymbolsMutable">
  ];
  let extraSharedClassDeclaration = [{
    bool isOnBuffers() { return $_op->getNumResults() == 0; }
    /// The operands that are tensors or buffers.
    ::mlir::OperandRange getArrays() {
      return $_op->getOperands().drop_back($_op.getSymbols().size());
    }
    ::mlir::ValueRange getYielded() {
      return $_op->getRegion(0).front().getTerminator()->getOperands();
    }
  }];
}

class Kernel_Op<string mnemonic, list<Trait> traits = []> : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_Operand : AnyTypeOf<[AnyRankedTensor, AnyStridedMemRef]>;

class Kernel_RegionOp<string mnemonic> : Kernel_Op<mnemonic, [
    KernelOpInterface, IsolatedFromAbove, AttrSizedOperandSegments, SingleBlock,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let hasRegionVerifier = 1;

  string boundaryFormat = [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)? (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    (`symbols` `(` $symbols^ `)`)? (`->` type($results)^)?
  }];
}
