"""Structs of numbers and arrays that compiled code reaches through one pointer.

Numba passes an array as seven words and counts references to it, which costs more than an event
of the simulation does. Here Python owns the memory and compiled code sees bare addresses.
Indexes never wrap around, and `NUMBA_BOUNDSCHECK=1` checks them at both ends.
"""

import operator
from ctypes import addressof, c_char
from typing import Any, ClassVar, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates
from numpy.typing import NDArray

Fields = dict[str, Any]
"""The values from which a struct is made."""

_NUMBERS = {int: np.int64, bool: np.int64, float: np.float64, np.uint64: np.uint64}
_PADDING = 128  # bytes, which keep the structs of two threads out of each other's cache lines


class _StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, tuple[int, Any]]) -> None:
        self.fields = fields  # the position in words, and the type
        super().__init__(name)


class _SpanType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        self.dtype = np.dtype(np.int64 if isinstance(item, _StructType) else item.name)
        self.value = types.int64 if item == types.int32 else item
        super().__init__(f"Span({item})")


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is list:
        return _SpanType(_numba_type(get_args(annotation)[0]))
    if annotation in _NUMBERS:
        return getattr(types, _NUMBERS[annotation].__name__)
    if hasattr(annotation, "numba_type"):
        return annotation.numba_type
    item = get_args(annotation)[-1]
    return _SpanType(getattr(types, (get_args(item) or [item])[0].__name__))


class Struct:
    """Base of the structs. A field is a number, a flat array, a struct or a list of structs.

    A field that is not given is zero or empty. What compiled code writes is seen through `read`.
    """

    numba_type: ClassVar[Any] = _StructType("Struct", {})

    def __init_subclass__(cls) -> None:
        fields = dict(cls.numba_type.fields)
        for name, annotation in cls.__annotations__.items():
            fields[name] = (2 * len(fields), _numba_type(annotation))
        cls.numba_type = _StructType(cls.__name__, fields)

    def __init__(self, **values: Any) -> None:
        memory = memoryview(bytearray(16 * len(self.numba_type.fields) + 2 * _PADDING))[_PADDING:]
        self._words, self._floats = memory.cast("q"), memory.cast("d")
        self._owned: dict[str, Any] = {}
        self.address = addressof(c_char.from_buffer(memory))
        self.write(**values)

    def write(self, **values: Any) -> None:
        """Set fields, and keep alive what they point to."""
        fields, words = self.numba_type.fields, self._words
        for name, value in values.items():
            position, kind = fields[name]
            if type(kind) is _SpanType:
                listed = type(kind.item) is _StructType
                items = [struct.address for struct in value] if listed else value
                array = np.ascontiguousarray(items, kind.dtype)
                self._owned[name] = value, array
                words[position], words[position + 1] = _address(array), array.size
            elif type(kind) is _StructType:
                self._owned[name] = value
                words[position] = value.address
            elif kind is types.float64:
                self._floats[position] = value
            else:
                words[position] = int(value)

    def read(self, name: str) -> Any:
        """Return the present value of a number or an array."""
        position, kind = self.numba_type.fields[name]
        if type(kind) is _SpanType:
            return self._owned[name][1]
        return (self._floats if kind is types.float64 else self._words)[position]


def _address(array: NDArray[Any]) -> int:
    if array.size and array.flags.writeable:  # then there is a way that takes a quarter of the time
        return addressof(c_char.from_buffer(array.data))
    return array.ctypes.data


def pointer_to(struct: type[Struct]) -> Any:
    """Return a function with which compiled code turns an address into such a struct."""

    def typed(typing: Any, address: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], cgutils.voidptr_t)

        return struct.numba_type(types.int64), lower

    return extending.intrinsic(typed)


extending.register_model(_StructType)(extending.models.OpaqueModel)


@extending.register_model(_SpanType)
class _SpanModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, span: Any) -> None:
        super().__init__(
            manager, span, [("data", types.CPointer(span.item)), ("size", types.int64)]
        )


extending.make_attribute_wrapper(_SpanType, "size", "size")


def _length(span: Any) -> Any:
    return (lambda span: span.size) if isinstance(span, _SpanType) else None


@templates.infer_getattr
class _FieldTypes(templates.AttributeTemplate):  # type: ignore[misc]
    key = _StructType

    def generic_resolve(self, struct: Any, name: str) -> Any:
        return struct.fields[name][1] if name in struct.fields else None


@templates.infer_global(operator.getitem)
@templates.infer_global(operator.setitem)
class _ItemTypes(templates.AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, keywords: Any) -> Any:
        span = arguments[0]
        if not isinstance(span, _SpanType):
            return None
        if len(arguments) == 2:
            return templates.signature(span.value, span, types.int64)
        return templates.signature(types.none, span, types.int64, span.item)


def _field(context: Any, builder: Any, struct: Any, base: Any, name: str) -> Any:
    position, kind = struct.fields[name]
    place = builder.gep(base, [ir.IntType(64)(8 * position)], inbounds=True)
    return builder.bitcast(place, context.get_value_type(kind).as_pointer())


def _item(context: Any, builder: Any, span: Any, index: Any) -> Any:
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, builder.extract_value(span, 1))
    return builder.gep(builder.extract_value(span, 0), [index], inbounds=True)


def _apart(builder: Any, access: Any, kind: str) -> Any:
    """Tell LLVM that an access can overlap only those of its own kind, and return it."""
    node, zero = builder.module.add_metadata, ir.IntType(64)(0)
    tag = node([kind, node(["structs"]), zero])
    access.set_metadata("tbaa", node([tag, tag, zero]))
    return access


def _get_field(context: Any, builder: Any, struct: Any, base: Any, name: str) -> Any:
    return _apart(builder, builder.load(_field(context, builder, struct, base, name)), name)


def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    struct, given = signature.args
    value = context.cast(builder, arguments[1], given, struct.fields[name][1])
    store = builder.store(value, _field(context, builder, struct, arguments[0], name))
    _apart(builder, store, name)


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    span = signature.args[0]
    value = _apart(builder, builder.load(_item(context, builder, *arguments)), span.name)
    return context.cast(builder, value, span.item, span.value)


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    store = builder.store(arguments[2], _item(context, builder, *arguments[:2]))
    _apart(builder, store, signature.args[0].name)


extending.overload(len, strict=False)(_length)
extending.lower_getattr_generic(_StructType)(_get_field)
extending.lower_setattr_generic(_StructType)(_set_field)
extending.lower_builtin(operator.getitem, _SpanType, types.Integer)(_get_item)
extending.lower_builtin(operator.setitem, _SpanType, types.Integer, types.Any)(_set_item)


def _part(typing: Any, span: Any, start: Any, size: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, start, size = arguments
        _item(context, builder, whole, builder.sub(builder.add(start, size), size.type(1)))
        moved = builder.insert_value(whole, _item(context, builder, whole, start), 0)
        return builder.insert_value(moved, size, 1)

    return span(span, types.int64, types.int64), lower


def _high_product(typing: Any, left: Any, right: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.uint64, types.int64), lower


def _flag_set(typing: Any, span: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(builder.extract_value(arguments[0], 0), "monotonic", 8)

    return types.int64(span), lower


def _highest_bit(typing: Any, number: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.xor(builder.ctlz(arguments[0], cgutils.false_bit), ir.IntType(64)(63))

    return types.int64(types.int64), lower


def _prefetch(typing: Any, span: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        place = builder.gep(builder.extract_value(arguments[0], 0), [arguments[1]])
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(hint, [builder.bitcast(place, pointer), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.none(span, types.int64), lower


prefetch = extending.intrinsic(_prefetch)
"""`prefetch(array, index)` starts to load an item into the cache. Any index is harmless."""

highest_bit = extending.intrinsic(_highest_bit)
"""`highest_bit(n)` is `n.bit_length() - 1`, for n > 0."""

flag_set = extending.intrinsic(_flag_set)
"""`flag_set(array)` is `array[0]`, read anew each time because another thread may write it."""

part = extending.intrinsic(_part)
"""`part(array, start, size)` is `array[start : start + size]`."""

high_product = extending.intrinsic(_high_product)
"""`high_product(word, n)` is `word * n >> 64`."""
