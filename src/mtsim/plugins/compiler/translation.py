"""Turning a strategy's methods, and the helpers that they name, into compiled functions."""

import ast
import builtins
import functools
import hashlib
import inspect
import linecache
import operator
import uuid
from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Self, cast

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.core.typing.templates import AttributeTemplate
from numba.cpython.unicode import _get_code_point
from numba.extending import infer_getattr, overload, overload_method

from mtsim._jit.cache import source_digest
from mtsim._jit.kernels import KERNEL_OPTIONS, always, count_bits, kernel
from mtsim._util.errors import InputError
from mtsim.plugins.compiler.diagnostics import OUR_REASON, StrategyCompiler
from mtsim.plugins.compiler.fingerprint import Fingerprint
from mtsim.plugins.compiler.handles import (
    Handle,
    add_attribute,
    add_method,
    add_stored_number,
    new_handle,
)
from mtsim.plugins.compiler.parameters import Layout, StoredParameters, offset_of, weights_handle
from mtsim.plugins.compiler.shared import TRUSTED_OPTIONS, SharedMethod, for_any_number, is_shared
from mtsim.rules.effects import Verb, Who
from mtsim.rules.tiles import Kind, NotText, Word
from mtsim.strategy.classes import BaseStrategy, CompiledStrategy, Strategy, best_scored, defines
from mtsim.strategy.introspection import (
    is_only_called,
    is_own,
    module_digest,
    names_used,
    nested_code,
)
from mtsim.strategy.parameters import attributes_of, defaults_of, parameter_types, required_names

_THIS_PROCESS = uuid.uuid4().hex
#: What a compiled strategy finds in place of Python's built-ins of these names.
STAND_INS: dict[str, Callable[..., Any]] = {}


def _stands_in_for(name: str) -> Callable[[Callable[..., Any]], None]:
    """Decorates an overload's selector. Other users of Numba in this process are not affected."""

    def register(select: Callable[..., Any]) -> None:
        def stand_in(*args: Any, **named: Any) -> Any:
            return getattr(builtins, name)(*args, **named)

        stand_in.__name__ = stand_in.__qualname__ = name
        overload(stand_in, strict=False, jit_options={"_nrt": True})(select)
        STAND_INS[name] = stand_in

    return register


def _any(values: Any) -> bool:
    for value in values:  # noqa: SIM110 (this is `any`)
        if value:
            return True
    return False


def _all(values: Any) -> bool:
    for value in values:  # noqa: SIM110 (this is `all`)
        if not value:
            return False
    return True


def _sum(values: Any, start: Any = 0) -> Any:
    total = start
    for value in values:
        total = total + value
    return total


_stands_in_for("sum")(always(_sum))
_stands_in_for("any")(always(_any))
_stands_in_for("all")(always(_all))
_stands_in_for("reversed")(always(lambda values: values[::-1]))


@overload(float, strict=False)  # not a stand-in, since `float` is also a dtype
def _float_of_truth(value: Any) -> Any:
    return (lambda value: value * 1.0) if isinstance(value, types.Boolean) else None


overload_method(types.Integer, "bit_count", jit_options=KERNEL_OPTIONS, strict=False)(
    always(lambda number: count_bits(int(abs(np.int64(number)))))
)


@kernel
def _is_same_text(one: str, other: str) -> bool:
    is_same = len(one) == len(other)
    for place in range(len(one) if is_same else 0):
        is_same &= _get_code_point(one, place) == _get_code_point(other, place)
    return is_same


def _for_texts(comparison: Any, implementation: Any) -> None:
    """Numba's own takes two seconds to compile. Naming the target puts this one ahead of it."""

    def select(one: Any, other: Any) -> Any:
        return implementation if one == other == types.unicode_type else None

    overload(comparison, jit_options=KERNEL_OPTIONS, strict=False, target="cpu")(select)


_for_texts(operator.eq, lambda one, other: _is_same_text(one, other))
_for_texts(operator.ne, lambda one, other: not _is_same_text(one, other))


@_stands_in_for("sorted")
def _sorted(values: Any, key: Any = None, reverse: Any = False) -> Any:
    """A stable sort.

    Numba's own sort moves equal items about, where Python's keeps them in order.
    """

    def by_key(values: Any, key: Any = None, reverse: bool = False) -> list[Any]:
        items = list(values)
        ranks = [key(item) for item in items]
        for stop in range(1, len(items)):
            item, rank, place = items[stop], ranks[stop], stop
            while place and (ranks[place - 1] < rank if reverse else rank < ranks[place - 1]):
                items[place], ranks[place] = items[place - 1], ranks[place - 1]
                place -= 1
            items[place], ranks[place] = item, rank
        return items

    def by_value(values: Any, key: Any = None, reverse: bool = False) -> list[Any]:
        return sorted(values, reverse=reverse)

    return by_value if key is None or isinstance(key, types.NoneType | types.Omitted) else by_key


class _PassSelf(ast.NodeTransformer):
    def __init__(self, self_name: str) -> None:
        self._self_name = self_name

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        method = node.func
        if isinstance(method, ast.Attribute) and ast.unparse(method.value) == "super()":
            method.value = ast.copy_location(ast.Name("super", ast.Load()), method.value)
            node.args.insert(0, ast.copy_location(ast.Name(self._self_name, ast.Load()), node))
        return node


def with_explicit_super(code: CodeType) -> CodeType | None:
    """The code with `super.name(self, ...)` for `super().name(...)`; None if it has no source."""
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return None
    # A notebook compiles each statement apart, which can give other bytecode than a file does.
    for tree in (module, *(ast.Module([statement], []) for statement in module.body)):
        found = _counterpart(tree, code)
        if found and _substance(found) == _substance(code):  # else edited since it was imported
            return _counterpart(_PassSelf(code.co_varnames[0]).visit(tree), code)
    return None


def _counterpart(tree: ast.Module, code: CodeType) -> CodeType | None:
    whole = compile(tree, code.co_filename, "exec", dont_inherit=True)
    place = (code.co_name, code.co_firstlineno)
    return next((c for c in nested_code(whole) if (c.co_name, c.co_firstlineno) == place), None)


def _substance(code: CodeType) -> list[object]:
    return [
        (each.co_code, each.co_names, each.co_varnames, each.co_freevars, _constants(each))
        for each in nested_code(code)
    ]


def _constants(code: CodeType) -> list[str]:
    return [repr(each) for each in code.co_consts if not isinstance(each, CodeType)]


_linked: dict[str, StoredParameters] = {}


class Held:
    """A strategy that another one holds.

    Its `self`. Code finds the parameters by a symbol, as an address could not be cached.
    """

    def __init__(self, handle: Any, symbol: str, parameters: StoredParameters | None) -> None:
        self._numba_type_, self.symbol = handle, symbol
        if parameters and symbol not in _linked:
            _linked[symbol] = parameters
            llvmlite.binding.add_symbol(symbol, parameters.address)


@lower_constant(Handle)
def _lower_held(context: Any, builder: Any, handle: Any, held: Held) -> Any:
    module, word = builder.module, ir.IntType(64)
    if held.symbol not in _linked:
        return context.get_constant_null(handle)
    place = module.globals.get(held.symbol) or ir.GlobalVariable(module, word, held.symbol)
    return cgutils.pack_array(builder, [builder.ptrtoint(place, word)])


def refuse(handle: Any, reason: str, attribute: str = "") -> None:
    """Make it a compile error to use that attribute or, given none, any."""

    def resolve(*_: object) -> None:
        raise TypingError(OUR_REASON + reason)

    resolver = f"resolve_{attribute}" if attribute else "generic_resolve"
    infer_getattr(type("Refusal", (AttributeTemplate,), {"key": type(handle), resolver: resolve}))


def unusable(name: str, reason: str) -> Held:
    """A strategy that does no harm until compiled code tries to call it."""
    handle = new_handle(name)
    refuse(handle, reason)
    return Held(handle, name, None)


# mtsim's own part of a strategy, which `super().choose(...)` reaches.
_INHERITED = (CompiledStrategy.choose, best_scored)


class Translation:
    """The compiled twin of one class. `handle` is the type of its `self`.

    `held` is shared by all the classes in one piece of machine code. It has the twins of the
    strategies that they hold, of those strategies' classes, and the shared methods that they call.
    Users' code fails as Python would, where code that `is_trusted` has no checks.
    """

    def __init__(
        self,
        cls: type[CompiledStrategy],
        digest: str,
        held: dict[object, Any],
        is_trusted: bool = False,
    ) -> None:
        self._cls, self._digest, self._held = cls, digest, held
        self._is_trusted = is_trusted
        self._functions: dict[FunctionType, Any] = {}
        self.handle = new_handle(f"Self_{digest}")

    def describe(self, stored: StoredParameters, constants: Mapping[str, object]) -> Self:
        """Give `handle` its attributes. `constants` are those that an instance has of its own."""
        cls, parameters = self._cls, parameter_types(self._cls)
        for index, (name, kind) in enumerate(parameters.items()):
            block, key = stored.blocks.get(name), f"{self._digest}_{index}"
            read_as = weights_handle(block.plan, block.writable, key) if block else kind
            add_stored_number(self.handle, name, read_as, offset_of(index))
        members = {"choose": CompiledStrategy.choose} | {
            name: inspect.getattr_static(cls, name) for name in dir(cls) if defines(cls, name)
        }
        for name, member in (members | defaults_of(cls) | dict(constants)).items():
            if name.startswith("__") or name in parameters:
                continue
            if is_shared(member) and not self._is_trusted:
                self._add_shared(name, stored)
            else:
                self._add_member(name, member)
        if not defines(cls, "score"):
            refuse(self.handle, f"{cls.__name__} has no score; call its choose", "score")
        return self

    def _hold(self, strategy: BaseStrategy) -> Held:
        """The compiled twin of a held strategy.

        Instances that differ only in their parameters share a type, and so their code.
        """
        if id(strategy) in self._held:
            return cast(Held, self._held[id(strategy)][0])
        cls, name = type(strategy), f"{self._digest}_held_{len(self._held)}"
        if not issubclass(cls, CompiledStrategy):
            return unusable(
                name, f"{cls.__name__} is a Python Strategy, which only another can call"
            )
        own, parameters = attributes_of(strategy), parameter_types(cls)
        try:
            stored = StoredParameters(cls, own)
        except InputError as error:
            return unusable(name, str(error).partition(". ")[0])
        constants = {key: value for key, value in own.items() if key not in parameters}
        kind = (cls, stored.plans, id(strategy) if constants else None)
        is_new = kind not in self._held
        if is_new:
            self._held[kind] = Translation(cls, name, self._held)
        held = Held(self._held[kind].handle, f"mtsim_{name}", stored)
        self._held[id(strategy)] = held, strategy  # first, as its class may lead back to it
        if is_new:
            self._held[kind].describe(stored, constants)
        return held

    def _add_shared(self, name: str, stored: StoredParameters) -> None:
        """Call the one machine code, unless this class or the arguments are not as it expects."""
        owner = next(each for each in self._cls.__mro__ if name in vars(each))
        shared, expected = _shared_method(owner, name)
        is_alike = stored.layout[: len(expected)] == expected
        self._held[shared] = shared

        def select(handle: Any, *args: Any) -> Any:
            given = args[0] if isinstance(args[0], types.BaseTuple) else args  # as Numba packs them
            if is_alike and tuple(map(types.unliteral, given)) == shared.arguments:
                return shared.call
            method = self._function(vars(owner)[name])
            return lambda self, *args: method(self, *args)

        overload_method(type(self.handle), name, jit_options=self._options(), strict=False)(select)

    def _add_member(self, name: str, member: object) -> None:
        if isinstance(member, staticmethod):
            static = self._function(member.__func__)
            add_method(self.handle, name, lambda self, *args: static(*args))
        elif isinstance(member, property):
            getter = self._function(member.fget)
            add_attribute(self.handle, name, lambda self: getter(self), _nrt=True)
        elif isinstance(member, FunctionType):
            add_method(self.handle, name, self._copy(member), **self._options(inline=True))
        else:
            constant = self._value(member, [])
            add_attribute(self.handle, name, lambda self: constant, _nrt=True)

    def _options(self, inline: bool = False) -> dict[str, Any]:
        """The compiler's options for a strategy's functions."""
        checked = {"boundscheck": True, "error_model": "python", "_nrt": True}
        own = (
            TRUSTED_OPTIONS if self._is_trusted else checked | {"pipeline_class": StrategyCompiler}
        )
        return KERNEL_OPTIONS | own | {"forceinline": inline}

    def _function(self, function: Any) -> Any:
        if function not in self._functions:
            self._copy(function, share=True)
        return self._functions[function]

    def _copy(self, function: FunctionType, share: bool = False) -> FunctionType:
        """The same code, with compiled twins in place of the globals and closure that it uses."""
        # A cached function is loaded by its module's name, so that must always be importable.
        scope: dict[str, Any] = {"__name__": __name__, "__builtins__": vars(builtins)}
        names = names_used(function.__code__)
        closure = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        calls_parent = "super" in names and "__class__" in closure
        rewritten = with_explicit_super(function.__code__) if calls_parent else None
        code = _without_keyword_only(rewritten or function.__code__)
        cells = {name: CellType() for name in code.co_freevars}
        twin = FunctionType(code, scope, function.__name__, None, tuple(cells.values()))
        twin.__defaults__ = self._value(_defaults(function), []) or None
        # Machine code is linked by name, and an edited helper must not find its old self.
        twin.__qualname__ = f"{function.__name__}_{self._digest}"
        if share:  # before its globals are followed, which may lead back to it
            self._functions[function] = self._compiled(twin, twin.__qualname__)
        for name, cell in cells.items():
            cell.cell_contents = self._value(closure[name].cell_contents, names)
        scope.update(STAND_INS)
        for name in names:
            if name in function.__globals__ and not name.startswith("__"):
                scope[name] = self._global(function.__globals__[name], name, code, names)
        if rewritten:
            parents = super(closure["__class__"].cell_contents, self._cls)
            scope["super"] = self._namespace(parents, names)
        return twin

    def _global(self, value: Any, name: str, code: CodeType, names: list[str]) -> Any:
        """A class that the code only calls, as in `Expert().values(...)`, gives one instance."""
        is_class = isinstance(value, type) and issubclass(value, CompiledStrategy)
        if not (is_class and is_only_called(code, name) and not required_names(value)):
            return self._value(value, names)
        held = self._hold(self._held.setdefault(value, value()))
        return self._compiled(lambda: held, f"new_{held.symbol}")

    def _value(self, value: Any, names: list[str]) -> Any:
        value = CompiledStrategy.choose if value is Strategy.choose else value
        value = getattr(value, "py_func", None) or value if self._is_own(value) else value
        if isinstance(value, FunctionType) and (self._is_own(value) or value in _INHERITED):
            return self._function(value)
        if isinstance(value, BaseStrategy):
            return self._hold(value)
        if isinstance(value, MethodType) and isinstance(value.__self__, BaseStrategy):
            return self._bound(self._hold(value.__self__), value.__name__)
        if isinstance(value, NotText):
            return int(value)
        if type(value) is list and {type(item) for item in value} == {int, float}:
            return tuple(map(float, value))  # only a tuple of one type can be indexed freely
        if type(value) in (tuple, list, set, frozenset):
            return tuple(self._value(item, names) for item in value)
        if isinstance(value, np.ndarray):
            return np.ascontiguousarray(value)
        if self._is_namespace(value):
            return self._namespace(value, names)
        return value

    def _bound(self, held: Held, name: str) -> Any:
        def method(*args: Any) -> Any:
            return getattr(held, name)(*args)

        return self._compiled(method, f"{name}_{held.symbol}")

    def _compiled(self, function: Any, name: str) -> Any:
        function.__qualname__ = name
        compiled = numba.njit(no_cpython_wrapper=True, **self._options())(function)
        return for_any_number(compiled) if self._is_trusted else compiled

    def _is_own(self, value: object) -> bool:
        named = isinstance(value, ModuleType) or hasattr(value, "__module__")
        return named and is_own(value, self._cls)

    def _is_namespace(self, value: object) -> bool:
        if isinstance(value, type):
            return issubclass(value, CompiledStrategy) or value in (Kind, Word, Verb, Who)
        return isinstance(value, ModuleType) and (value.__name__ == "mtsim" or self._is_own(value))

    def _namespace(self, source: Any, names: list[str]) -> ModuleType:
        """A module of twins, so that `helpers.weigh(...)` and `Parent.score(...)` compile."""
        twin = ModuleType(getattr(source, "__name__", "super"))
        for name in names:
            if not name.startswith("__") and hasattr(source, name):
                rest = [other for other in names if other != name]
                setattr(twin, name, self._value(getattr(source, name), rest))
        return twin


@functools.cache
def _shared_method(owner: type[CompiledStrategy], name: str) -> tuple[SharedMethod, Layout]:
    """A method's one machine code, and how that expects the parameters to lie."""
    stored = StoredParameters(owner, {})
    found = Fingerprint(owner, ignoring=parameter_types(owner))
    digest = f"{cache_key(found, stored)}_{source_digest([__name__])}"
    translation = Translation(owner, digest, {}, is_trusted=True).describe(stored, {})
    method = vars(owner)[name]
    twin = translation._function(method)
    return SharedMethod(method, twin, translation.handle, digest), stored.layout


def cache_key(found: Fingerprint, stored: StoredParameters) -> str:
    """Code that reads a value which cannot be looked into serves only that very value."""
    libraries = list(map(module_digest, sorted(found.libraries)))
    unsure = [(_THIS_PROCESS, id(value)) for value in found.opaque]
    whole = (found.digest, libraries, unsure, stored.plans)
    return hashlib.sha256(repr(whole).encode()).hexdigest()[:20]


def _without_keyword_only(code: CodeType) -> CodeType:
    """The code with its keyword-only parameters made positional.

    Numba would give a keyword-only parameter the last positional argument.
    """
    return code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)


def _defaults(function: FunctionType) -> tuple[Any, ...]:
    code, named = function.__code__, function.__kwdefaults__ or {}
    keyword_only = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    return (*(function.__defaults__ or ()), *(named.get(name) for name in keyword_only))
