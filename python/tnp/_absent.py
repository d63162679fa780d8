"""What to use for a name that tnp lacks, but that users of its peers reach for."""

import sys

import numpy as np

from tnp._misuse import step_of

_WRITE = "every tnp array is writable: use tnp.array(value), and assign with x[...] = value"
_GENERATOR = "there are no keys: make tnp.random.default_rng(seed), and call its methods"
_NO_SESSION = "there are no sessions or graphs: call the function, and compile it with tnp.function"
_PROTOCOL = "write a loop that takes tnp.grad of the loss, and updates the tree with tnp.tree.map"

_GROUPS = {
    # TensorFlow's, JAX's and PyTorch's.
    "Variable Parameter assign": _WRITE,
    "constant convert_to_tensor tensor as_tensor from_numpy": "use tnp.asarray",
    "Tensor Array": "the class is tnp.ndarray, and tnp.asarray makes one",
    "TensorSpec ShapeDtypeStruct": "use tnp.Spec",
    "lax": "its functions are in tnp itself: tnp.scan, tnp.cond, tnp.while_loop, tnp.fori_loop, "
    "tnp.stop_gradient and tnp.dynamic_slice",
    "numpy math experimental": "NumPy's functions are in tnp itself, as tnp.sum is",
    "scipy": "see tnp.special and tnp.linalg, and wrap any other function in tnp.pure_callback",
    "nn softmax log_softmax sigmoid logsumexp erf": "see tnp.special, which has softmax, "
    "log_softmax, expit, logsumexp and erf",
    "relu": "use tnp.maximum(x, 0)",
    "nest tree_util tree_map": "use tnp.tree",
    "keras optim": _PROTOCOL,
    "autograd backward": "use tnp.grad, or tnp.GradientTape",
    "no_grad detach": "use tnp.stop_gradient",
    "custom_gradient": "use tnp.custom_vjp",
    "jacobian": "use tnp.jacrev or tnp.jacfwd",
    "remat recompute_grad": "use tnp.checkpoint",
    "compile": "use tnp.function",
    "make_jaxpr": "use tnp.function(f).ir(*args)",
    "Session Graph placeholder": _NO_SESSION,
    "pmap shard_map distribute": "use tnp.vmap on one device, and tnp.distributed on several",
    "devices cuda": "use tnp.list_logical_devices, and `with tnp.device('GPU')`",
    "device_put": "use x.to_device(device)",
    "device_get": "use x.numpy()",
    "block_until_ready": "use x.block_until_ready()",
    "config set_default_dtype": "see tnp.experimental_enable_numpy_behavior for dtypes, and "
    "tnp.debug for NaNs",
    "py_function numpy_function": "use tnp.pure_callback",
    "print": "use tnp.debug.print",
    "switch_case case": "use tnp.switch",
    "cast": "use x.astype(dtype)",
    "cat": "use tnp.concatenate",
    "clamp clip_by_value": "use tnp.clip",
    "gather gather_nd index_select": "index with an array, or use tnp.take_along_axis",
    "scatter scatter_nd tensor_scatter_nd_update": "use x[index] = value, or x.at[index].add",
    "mm bmm": "use tnp.matmul",
    "one_hot": "use tnp.eye(n)[labels]",
    "permute": "use tnp.transpose",
    "range": "use tnp.arange",
    "unsqueeze": "use tnp.expand_dims",
    "rand randn randint": "see tnp.random",
    "manual_seed random.set_seed": "use tnp.random.seed",
    "random.PRNGKey random.key": _GENERATOR,
    "random.split random.fold_in": "each draw is fresh; a generator's spawn(n) gives others",
    # Those that NumPy has dropped.
    "float": "use tnp.float64",
    "int": "use tnp.int64",
    "complex": "use tnp.complex128",
    "NaN": "use tnp.nan",
    "Inf": "use tnp.inf",
    "product": "use tnp.prod",
}
_ADVICE = {name: advice for names, advice in _GROUPS.items() for name in names.split()} | {
    f"reduce_{name}": f"use tnp.{name}"
    for name in ("sum", "mean", "max", "min", "prod", "all", "any")
}


def error(module: str, name: str) -> AttributeError | ImportError:
    """What the `__getattr__` of `module` raises for `name`, which that does not have."""
    submodule = module.partition(".")[2]
    theirs = getattr(np, submodule) if submodule else np
    advice = _ADVICE.get(f"{submodule}.{name}".lstrip("."))
    if not advice and not name.startswith("_") and name in theirs.__all__:
        advice = f"{theirs.__name__}.{name} may serve, but nothing differentiates or compiles it"
    # An import statement would replace an AttributeError, and so lose the advice.
    asker = sys._getframe(1).f_back
    if advice and asker and step_of(asker) == "IMPORT_FROM":
        return ImportError(f"cannot import name {name!r} from {module!r}; {advice}", name=module)
    return AttributeError(
        f"module {module!r} has no attribute {name!r}" + (f"; {advice}" if advice else "")
    )
