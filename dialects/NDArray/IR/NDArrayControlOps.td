// The ops of the `ndarray` dialect that can fail or that have regions. Control.cpp verifies them.
#ifndef TNP_NDARRAY_CONTROL_OPS_TD
#define TNP_NDARRAY_CONTROL_OPS_TD

include "NDArray/IR/NDArrayBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def NDArray_Predicate : 0DTensorOf<[I1]>,
    BuildableType<"::mlir::RankedTensorType::get({}, $_builder.getI1Type())">;

def CheckOp : Op<NDArray_Dialect, "check", [MemoryEffects<[MemWrite]>]> {
  let summary = "Ends the function with an error, unless each element is within a range";
  let description = [{
    The earliest check that fails gives the error, and its first element that is out of range
    takes the place of `{}` in the message of an `index_error`. The values of the extents that are
    `shown` take the places of `{0}`, `{1}` and so on.

    ```mlir
    ndarray.check %i from -3 to 2 index_error "{} is out of range" : tensor<4xi64>
    ndarray.check %i from 0 to #n0 - 1 index_error "{} is not below {0}" shown [#n0] : tensor<4xi64>
    ```
  }];
  let arguments = (ins RankedTensorOf<[I64]>:$input, NDArray_Extent:$lowest, NDArray_Extent:$highest,
    NDArray_Error:$error, StrAttr:$message,
    DefaultValuedAttr<NDArray_Extents, "::tnp::Shape()">:$shown);
  let assemblyFormat = [{
    $input `from` custom<Extent>($lowest) `to` custom<Extent>($highest) $error $message
    (`shown` custom<Extents>($shown)^)? attr-dict `:` type($input)
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = Parameters<"Check", arguments>.declaration;
  let extraClassDefinition = Parameters<"Check", arguments>.definition;
}

def YieldOp : Op<NDArray_Dialect, "yield", [Pure, ReturnLike, Terminator]> {
  let summary = "Ends a region with its results";
  let arguments = (ins Variadic<NDArray_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

// The def's name, less its "Op", is the kind.
class NDArray_ControlOp<string mnemonic, list<Trait> traits = []>
    : Op<NDArray_Dialect, mnemonic,
         traits # [RecursiveMemoryEffects, DeclareOpInterfaceMethods<ControlOp>]> {
  let results = (outs Variadic<NDArray_Tensor>:$results);
  let hasVerifier = 1;
  defvar kind = "core::Control::Kind::" # !subst("Op", "", NAME);
  code kindDefinition = [{
    static_assert(core::Control::kNames[static_cast<size_t>(}] # kind # [{)] == "}] # mnemonic # [{",
                  "Control::kNames must give each kind the name of its op");
    core::Control::Kind $cppClass::getKind() { return }] # kind # [{; }
  }];
  let extraClassDefinition = kindDefinition;
}

// The operands, the first arguments of the body, what it yields and the results are the carries.
class NDArray_LoopOp<string mnemonic, list<Trait> traits = [], list<string> loopMethods = []>
    : NDArray_ControlOp<mnemonic, traits # [
        DeclareOpInterfaceMethods<RegionBranchOpInterface, ["getEntrySuccessorOperands"]>,
        DeclareOpInterfaceMethods<LoopLikeOpInterface, loopMethods # [
          "getInitsMutable", "getRegionIterArgs", "getYieldedValuesMutable", "getLoopResults"]>]> {
  let regions = (region SizedRegion<1>:$body);
  let extraClassDefinition = kindDefinition # [{
    ::llvm::SmallVector<::mlir::Region *> $cppClass::getLoopRegions() { return {&getBody()}; }
    ::llvm::MutableArrayRef<::mlir::OpOperand> $cppClass::getInitsMutable() {
      return getOperation()->getOpOperands();
    }
    ::mlir::Block::BlockArgListType $cppClass::getRegionIterArgs() {
      return getBody().getArguments().take_front(getNumResults());
    }
    std::optional<::llvm::MutableArrayRef<::mlir::OpOperand>> $cppClass::getYieldedValuesMutable() {
      return getBody().front().getTerminator()->getOpOperands();
    }
    std::optional<::mlir::ResultRange> $cppClass::getLoopResults() { return getResults(); }

    ::mlir::OperandRange $cppClass::getEntrySuccessorOperands(::mlir::RegionSuccessor) {
      return getInputs();
    }
    // Both before the first iteration and after each, the loop may go on or end.
    void $cppClass::getSuccessorRegions(
        ::mlir::RegionBranchPoint, ::llvm::SmallVectorImpl<::mlir::RegionSuccessor> &successors) {
      successors.emplace_back(&getBody(), getRegionIterArgs());
      successors.emplace_back(getOperation(), getResults());
    }
  }];
}

// Runs exactly one of its regions, once. They take no arguments.
class NDArray_BranchOp<string mnemonic, list<Trait> traits = []>
    : NDArray_ControlOp<mnemonic, traits # [DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let extraClassDefinition = kindDefinition # [{
    void $cppClass::getSuccessorRegions(
        ::mlir::RegionBranchPoint point, ::llvm::SmallVectorImpl<::mlir::RegionSuccessor> &successors) {
      if (!point.isParent())
        return successors.push_back({getOperation(), getResults()});
      for (::mlir::Region &region : getOperation()->getRegions())
        successors.emplace_back(&region);
    }
  }];
}

defvar kSignature = " `(` $inputs `)` `:` functional-type($inputs, $results) ";

def CondOp : NDArray_BranchOp<"cond", [RecursivelySpeculatable]> {
  let summary = "The results of one of two regions";
  let description = [{
    ```mlir
    %r = ndarray.cond %p -> (tensor<f32>) {
      ndarray.yield %a : tensor<f32>
    } else {
      ndarray.yield %b : tensor<f32>
    }
    ```
  }];
  let arguments = (ins NDArray_Predicate:$predicate);
  let regions = (region SizedRegion<1>:$on_true, SizedRegion<1>:$on_false);
  let assemblyFormat = "$predicate (`->` `(` type($results)^ `)`)? $on_true `else` $on_false attr-dict";
}

def ForOp : NDArray_LoopOp<"for", [RecursivelySpeculatable],
    ["getLoopInductionVars", "getStaticTripCount"]> {
  let summary = "A loop whose number of iterations is known when it starts";
  let description = [{
    The region takes the carries and then the index, which counts from 0, and yields the next
    carries. The number is an extent, such as `10` or `pos(#n0 - 1)`, and is never negative.

    ```mlir
    %r = ndarray.for 10 (%x) : (tensor<f32>) -> tensor<f32> {
    ^bb0(%carry: tensor<f32>, %index: tensor<i64>):
      %next = ndarray.exp %carry : tensor<f32>
      ndarray.yield %next : tensor<f32>
    }
    ```
  }];
  let arguments = (ins NDArray_Extent:$number, Variadic<NDArray_Tensor>:$inputs);
  let assemblyFormat = !strconcat("custom<Extent>($number)", kSignature, "$body attr-dict");
  let extraClassDeclaration = [{
    ::mlir::BlockArgument getInductionVar() { return getBody().getArguments().back(); }
  }];
}

def WhileOp : NDArray_LoopOp<"while"> {
  let summary = "A loop that runs while its first carry holds";
  let description = [{
    The region takes the carries and yields the next ones. With the condition among them, one
    region does, and both loops share their rules.

    ```mlir
    %r:2 = ndarray.while (%go, %x) : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>) {
    ^bb0(%holds: tensor<i1>, %carry: tensor<f32>):
      %next = ndarray.exp %carry : tensor<f32>
      %again = ndarray.compare lt %next, %limit : tensor<f32>
      ndarray.yield %again, %next : tensor<i1>, tensor<f32>
    }
    ```
  }];
  let arguments = (ins Variadic<NDArray_Tensor>:$inputs);
  let assemblyFormat = kSignature # "$body attr-dict";
}

def CheckpointOp : NDArray_BranchOp<"checkpoint"> {
  let summary = "A region that reverse mode computes again, instead of keeping its values";
  let description = [{
    ```mlir
    %r = ndarray.checkpoint -> (tensor<f32>) {
      %y = ndarray.exp %x : tensor<f32>
      ndarray.yield %y : tensor<f32>
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "(`->` `(` type($results)^ `)`)? $body attr-dict";
}

def WithExtentsOp : NDArray_BranchOp<"with_extents", [RecursivelySpeculatable]> {
  let summary = "A region in which integers that the program has computed are extents";
  let description = [{
    It binds each of its computed symbols to one operand, clamped to the symbol's range, and runs
    its region once. A range may depend on the symbols before it in the list.

    A symbol means something only inside the region. So no op there binds it again, nothing that
    comes from above mentions it, and neither does the type of a result. The exception is a result
    that the function only returns, as `x[mask]` is, perhaps through other `with_extents` ops.

    ```mlir
    // #s0 = #ndarray.symbol<computed 0 from 0 to 8>
    %r = ndarray.with_extents [#s0] (%count) -> (tensor<f32>) {
      %head = ndarray.slice %x starts [0] steps [1]
          : tensor<8xf32> -> tensor<?xf32, #ndarray.extents<#s0>>
      %sum = ndarray.reduce sum %head axes [0] : tensor<?xf32, #ndarray.extents<#s0>> -> tensor<f32>
      ndarray.yield %sum : tensor<f32>
    }
    ```
  }];
  let arguments = (ins NDArray_Extents:$symbols, Variadic<NDArray_Integer>:$inputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    custom<Extents>($symbols) ` ` `(` $inputs `)` (`->` `(` type($results)^ `)`)? $body attr-dict
  }];
}

def CustomOp : NDArray_ControlOp<"custom"> {
  let summary = "A function with a derivative of its own";
  let description = [{
    `body` takes the inputs and yields the results. `rule` takes the inputs and then their
    tangents, and yields the results, which go unused, and then theirs. If it is empty, there is no derivative.

    ```mlir
    %r = ndarray.custom (%x) : (tensor<f32>) -> tensor<f32> {
    ^bb0(%a: tensor<f32>):
      ndarray.yield %a : tensor<f32>
    } jvp {
    ^bb0(%a: tensor<f32>, %da: tensor<f32>):
      %twice = ndarray.add %da, %da : tensor<f32>
      ndarray.yield %a, %twice : tensor<f32>, tensor<f32>
    }
    ```
  }];
  let arguments = (ins Variadic<NDArray_Tensor>:$inputs);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$rule);
  let assemblyFormat = kSignature # "$body `jvp` $rule attr-dict";
}

def RecurOp : NDArray_ControlOp<"recur"> {
  let summary = "In the rule of a `custom`, a call of that same function";
  let description = [{
    `number` is how many other `custom` ops lie between. Differentiating unrolls it once, which is
    how a finite rule gives derivatives of every order.

    ```mlir
    %r = ndarray.recur 0 (%a) : (tensor<f32>) -> tensor<f32>
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative]>:$number,
    Variadic<NDArray_Tensor>:$inputs);
  let assemblyFormat = !strconcat("$number", kSignature, "attr-dict");
  let extraClassDeclaration = [{
    /// The `custom` op that it calls; null if there is none.
    ::mlir::Operation *getCallee();
  }];
}

def AdjointOp : NDArray_ControlOp<"adjoint"> {
  let summary = "A linear function that is given by its transpose";
  let description = [{
    The region takes cotangents of the results, and yields those of the inputs. In the rule of a
    `custom`, it makes that a rule for reverse mode.

    ```mlir
    %r = ndarray.adjoint (%da) : (tensor<f32>) -> tensor<f32> {
    ^bb0(%ct: tensor<f32>):
      %clipped = ndarray.minimum %ct, %limit : tensor<f32>
      ndarray.yield %clipped : tensor<f32>
    }
    ```
  }];
  let arguments = (ins Variadic<NDArray_Tensor>:$inputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = kSignature # "$body attr-dict";
}

#endif
