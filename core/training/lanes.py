# mypy: ignore-errors
# (This file builds LLVM code through numba's extension API, which has no type information.)
"""A number type for numba that holds one float32 for each of `LANES` networks.

With it the kernel reads like code for one network, and every operation is a vector instruction
whatever the layer sizes are, so one compilation serves all shapes. LLVM splits the vectors to fit
the processor. No operation mixes lanes, so a network's result never depends on its neighbours.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, lowering
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.extending import lower_builtin, models, register_model, type_callable

from assim.core.training.layout import LANES

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _Vector(types.Type):
    """One value in every lane."""


class _Vectors(types.Type):
    """An array of shape (n, LANES), seen as n vectors. Indexing it is not checked."""


_vector, _vectors = _Vector("lanes"), _Vectors("lanes*")
register_model(_Vector)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _FLOATS))
register_model(_Vectors)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _FLOATS.as_pointer()))


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A plain number stands for itself in every lane."""
    if kind == _vector:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(build: Callable[..., Any], name: Any = None) -> Any:
    """Make `build(builder, *vectors)` callable from compiled code, as itself or as `name`."""
    arity = build.__code__.co_argcount - 1

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_spread(context, builder, *pair) for pair in pairs))

    if name is None:
        typers = {
            1: lambda a: _vector,
            2: lambda a, b: _vector,
            3: lambda a, b, c: _vector,
        }
        type_callable(build)(lambda _: typers[arity])
        lower_builtin(build, *[types.Any] * arity)(lower)
    else:
        type_callable(name)(lambda _: lambda a, b: _vector if _vector in (a, b) else None)
        for pair in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
            lower_builtin(name, *pair)(lower)
    return build


for _name in (operator.add, operator.iadd):
    _lanewise(lambda builder, a, b: builder.fadd(a, b), _name)
for _name in (operator.mul, operator.imul):
    _lanewise(lambda builder, a, b: builder.fmul(a, b), _name)
_lanewise(lambda builder, a, b: builder.fsub(a, b), operator.sub)
_lanewise(lambda builder, a, b: builder.fdiv(a, b), operator.truediv)


@_lanewise
def everywhere(builder: Any, number: Any) -> Any:
    """The same number in every lane."""
    return number


@_lanewise
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c, in one instruction where the processor has it."""
    signature = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    name = f"llvm.fmuladd.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [a, b, c])


@_lanewise
def clip(builder: Any, x: Any, low: Any, high: Any) -> Any:
    x = builder.select(builder.fcmp_ordered(">", low, x), low, x)
    return builder.select(builder.fcmp_ordered("<", high, x), high, x)


@_lanewise
def if_nan(builder: Any, test: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_unordered("uno", test, test), then, otherwise)


@_lanewise
def times_power_of_two(builder: Any, x: Any, carrier: Any) -> Any:
    """x × 2ⁿ, where n is the whole number in the low bits of `carrier`."""
    exponent = builder.shl(builder.bitcast(carrier, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(x, _INTEGERS), exponent), _FLOATS)


class _ShortLoopLowering(lowering.Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self.function.attributes.add("optsize")


@register_pass(mutates_CFG=True, analysis_only=False)
class _ShortLoopPass(NativeLowering):
    _name = "assim_short_loops"
    lowering_class = _ShortLoopLowering


class ShortLoops(CompilerBase):
    """numba's usual compiler, but LLVM is told to keep the code small.

    The kernel's loops make a few turns each and are vectors already. Unrolling them only adds
    checks, spills registers and takes seconds to compile.
    """

    def define_pipelines(self) -> Any:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_ShortLoopPass if p is NativeLowering else p, about) for p, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


def vectors(array: Any, first: int) -> Any:
    """The rows of a C-contiguous float32 array of shape (n, LANES), from row `first` on."""


type_callable(vectors)(lambda _: lambda array, first: _vectors)
type_callable(operator.getitem)(lambda _: lambda a, i: _vector if a == _vectors else None)
type_callable(operator.setitem)(lambda _: lambda a, i, x: types.none if a == _vectors else None)


@lower_builtin(vectors, types.Array, types.Integer)
def _point(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]])


@lower_builtin(operator.getitem, _Vectors, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(builder.gep(values[0], [values[1]]), align=4)


@lower_builtin(operator.setitem, _Vectors, types.Integer, _Vector)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], builder.gep(values[0], [values[1]]), align=4)
    return context.get_dummy_value()
