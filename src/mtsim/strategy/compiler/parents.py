"""`super()` in compiled code. Numba cannot read it, so the method is rewritten from its source."""

import ast
import linecache
from types import CodeType

from mtsim.strategy.bytecode import nested_code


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
