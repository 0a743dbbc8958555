"""Functions that a kernel has as a few instructions of its own, and not as calls."""

import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


def within(function: Any) -> Any:
    """A copy that sees these in place of the Python functions of their names."""
    return FunctionType(function.__code__, function.__globals__ | _INSTRUCTIONS)


def _extreme(beats: Callable[[Any, Any], Any]) -> Any:
    """`min` or `max` of two numbers. Numba would compile a function for each two types."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = context.get_function(beats, numba.boolean(*signature.args))
        return builder.select(compare(builder, args[::-1]), args[1], args[0])

    def extreme(context: Any, first: Any, second: Any) -> Any:
        both = numba.types.unliteral(context.unify_types(first, second))
        return both(both, both), lower

    return intrinsic(extreme)


def _bit_count(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


def _prefetch(context: Any, table: Any, row: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(table)(context, builder, args[0])
        offset = builder.mul(args[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        hints = [ir.IntType(32)(hint) for hint in (0, 3, 1)]  # for reading, to keep, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])
        return context.get_dummy_value()

    return numba.void(table, numba.intp), lower


_INSTRUCTIONS = {
    "min": _extreme(operator.lt),
    "max": _extreme(operator.gt),
    "bit_count": intrinsic(_bit_count),
    "prefetch": intrinsic(_prefetch),
}
