"""Python modules as text: where they are, and what each top-level name in them is made of."""

import ast
import csv
import importlib.util
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from cplib import watching

_NO_EFFECT = ("annotation", "returns", "type_comment", "kind", "ctx")
_IMPORTS = ast.Import, ast.ImportFrom, ast.alias  # tools sort these, to no effect
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


class Source(NamedTuple):
    """A module's name, text and file."""

    name: str
    text: str
    file: str

    @property
    def is_package(self) -> bool:
        """Whether it can hold other modules."""
        return Path(self.file).name == "__init__.py"


def is_installed(path: Path) -> bool:
    """Tell whether a file belongs to Python or to an installed package."""
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    if in_packages or path.is_relative_to(sysconfig.get_path("stdlib")):
        return True
    importable = {Path(entry).absolute() for entry in sys.path}
    return any(
        top.name in _put_by_pip(folder, folder.stat().st_mtime_ns)
        for top, folder in pairwise([path, *path.parents])
        if folder in importable and folder.is_dir()
    )


@lru_cache
def _put_by_pip(folder: Path, _changed_at: int) -> set[str]:
    """Name what ``pip install --target`` has put in a folder, which may also hold the user's."""
    with watching.watched(None):  # or a running trial would seem to depend on the folder
        records = [file.read_text("utf-8") for file in folder.glob("*.dist-info/RECORD")]
    return {row[0].split("/")[0] for text in records for row in csv.reader(text.split("\n")) if row}


def find(name: str) -> Source | None:
    """Read a module of the reader's or of cplib's, without importing it. Others give None."""
    if not (path := _locate(name)):
        return None
    text = importlib.util.decode_source(path.read_bytes()) if path.exists() else ""
    return Source(name, text, str(path))


def _locate(name: str) -> Path | None:
    parent, _, last = name.rpartition(".")
    if parent:
        if not (above := _locate(parent)) or above.name != "__init__.py":
            return None
        folders = [
            Path(one) for one in getattr(sys.modules.get(parent), "__path__", [above.parent])
        ]
        files = [
            folder / end for folder in folders for end in (f"{last}/__init__.py", f"{last}.py")
        ]
        bare = [folder / last / "__init__.py" for folder in folders if (folder / last).is_dir()]
        return next(iter([*filter(Path.exists, files), *bare]), None)
    if name == "__main__" or (
        name in sys.modules and not getattr(sys.modules[name], "__spec__", 0)
    ):
        return None
    if not (spec := importlib.util.find_spec(name)):
        return None
    # A folder with no __init__.py is a package too, and has no origin.
    places = [Path(one, "__init__.py") for one in spec.submodule_search_locations or ()]
    path = Path(spec.origin) if spec.origin else next(iter(places), Path())
    ours = name == "cplib" or not is_installed(path)
    return path.absolute() if ours and path.suffix == ".py" else None


def forget(names: Iterable[str]) -> None:
    """Unload modules, so that the next import reads them again."""
    for name in sorted(names, reverse=True):
        parent, _, last = name.rpartition(".")
        if sys.modules.pop(name, None) and parent in sys.modules:
            vars(sys.modules[parent]).pop(last, None)


class Module:
    """A module's top-level statements, sorted by the names that they bind.

    ``definitions`` maps a name to its statements, and ``imports`` to the dotted paths that it is
    imported from, anywhere in the module; ``"*"`` lists the modules of star imports. ``effects``
    are the other statements, which may change anything when the module loads. ``loads`` are the
    dotted paths that loading it imports.
    """

    def __init__(self, source: Source) -> None:
        self._package = source.name if source.is_package else source.name.rpartition(".")[0]
        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        self.imports: dict[str, list[str]] = defaultdict(list)
        self.effects: list[ast.stmt] = []
        self.loads: list[str] = []
        for statement in ast.parse(source.text, source.file).body:
            condition = ast.unparse(statement.test) if isinstance(statement, ast.If) else ""
            if condition == "__name__ == '__main__'" or _is_inert(statement):
                continue
            for name, path, _ in self.imported(statement):
                self.imports[name] += [] if path in self.imports[name] else [path]
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self.loads += [loaded for *_, loaded in self.imported(statement)]
            elif not condition.endswith("TYPE_CHECKING"):
                self._sort(statement)

    def imported(self, statement: ast.AST) -> Iterator[tuple[str, str, str]]:
        """Yield each name imported within a statement, what it stands for, and what that loads."""
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                for one in node.names:
                    top = one.name.partition(".")[0]
                    yield one.asname or top, one.name if one.asname else top, one.name
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                module = importlib.util.resolve_name(relative, self._package)
                for one in node.names:
                    path = module if one.name == "*" else f"{module}.{one.name}"
                    yield one.asname or one.name, path, path

    def _sort(self, statement: ast.stmt) -> None:
        if isinstance(statement, _DEFINITIONS):
            self.definitions[statement.name].append(statement)
            if not all(map(is_define, statement.decorator_list)):  # it may join a registry
                self.effects.append(statement)
            return
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
        parts = [node for target in targets for node in ast.walk(target)]
        plain = all(isinstance(n, ast.Name | ast.Tuple | ast.Starred | ast.Store) for n in parts)
        if plain and isinstance(statement, ast.Assign | ast.AnnAssign):
            for node in parts:
                if isinstance(node, ast.Name):
                    self.definitions[node.id].append(statement)
        elif not _sets_claims(statement):
            self.effects.append(statement)


parse = lru_cache(maxsize=512)(Module)


def is_define(node: ast.AST) -> bool:
    """Tell whether an expression is ``experiments.define``, or a call of it."""
    node = node.func if isinstance(node, ast.Call) else node
    return getattr(node, "attr", getattr(node, "id", None)) == "define"


def _is_inert(node: object) -> bool:
    """Tell whether a statement is a docstring, or otherwise does nothing."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_text or isinstance(node, ast.Pass)


def _sets_claims(statement: ast.stmt) -> bool:
    """Tell whether a statement assigns, or appends, to an experiment's claims."""
    match statement:
        case ast.Assign([target]) | ast.AugAssign(target):
            return getattr(target, "attr", None) == "claims"
        case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(attr="claims")))):
            return True
    return False


def canonical(node: Any) -> Any:
    """Turn syntax into nested lists, without layout, comments, docstrings or annotations.

    Unlike ``ast.dump``, the result is the same in every version of Python.
    """
    if isinstance(node, list):
        runs = groupby(
            (one for one in node if not _is_inert(one)), lambda n: isinstance(n, _IMPORTS)
        )
        pieces = ((is_import, list(map(canonical, run))) for is_import, run in runs)
        return [
            one for is_import, run in pieces for one in (sorted(run, key=str) if is_import else run)
        ]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.JoinedStr):  # versions differ in the empty pieces that they keep
        return ["f", *(piece for piece in canonical(node.values) if piece != "''")]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, canonical(v)) for name, v in ast.iter_fields(node) if name not in _NO_EFFECT)
    return [type(node).__name__, *([name, value] for name, value in fields if value)]


def references(node: Any, arguments: frozenset[str] = frozenset()) -> Iterator[str]:
    """Yield the dotted names that syntax reads, such as ``networks.train``, but its arguments."""
    chain, root = [], node
    while isinstance(root, ast.Attribute):
        chain.append(root.attr)
        root = root.value
    if isinstance(root, ast.Name):
        if root.id not in arguments:
            yield ".".join([root.id, *reversed(chain)])
    elif isinstance(root, list):
        for one in root:
            yield from references(one, arguments)
    elif isinstance(root, ast.AST):
        own: set[str] = set()
        if isinstance(root, ast.FunctionDef | ast.Lambda):
            own = {one.arg for one in (*root.args.args, *root.args.kwonlyargs)}
        for name, value in ast.iter_fields(root):
            if name not in _NO_EFFECT:
                yield from references(value, arguments | own if name == "body" else arguments)
