"""The engine's imports point down its layers and form no cycle."""

import ast
from graphlib import TopologicalSorter

from tests.support.harness import CHECKOUT

# A package may import only the packages in earlier rows.
LAYERS = [
    {"diagnostics"},
    {"system"},
    {"model"},
    {"formatting", "tracking"},
    {"api", "math"},
    {"validation", "cache", "citations"},
    {"config"},
    {"execution", "document", "writers"},
    {"template"},
    {"build"},
    {"cli"},
    {"__main__"},
]
MODULE_FILES = {
    ".".join(file.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (CHECKOUT / "report").rglob("*.py")
    if "starter" not in file.relative_to(CHECKOUT).parts
}


def find_imported_modules(file):
    """Yield each engine module that `file` imports, including lazy and nested imports."""
    package = file.relative_to(CHECKOUT).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULE_FILES)
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join([*parent, *filter(None, [node.module])])
            for alias in node.names:
                if (submodule := f"{module}.{alias.name}") in MODULE_FILES:
                    yield submodule
                elif module in MODULE_FILES:
                    yield module


IMPORTS = {module: set(find_imported_modules(file)) for module, file in MODULE_FILES.items()}


def test_there_is_no_import_cycle():
    assert "report.model.tree" in IMPORTS["report.writers.html.writer"]
    TopologicalSorter(IMPORTS).prepare()  # raises CycleError, which lists the modules


def test_a_package_imports_only_lower_layers():
    layer_index = {package: index for index, layer in enumerate(LAYERS) for package in layer}
    layer_index[""] = len(LAYERS)  # `report` itself, which exports the public names

    def get_package(module):
        return module.partition(".")[2].partition(".")[0]

    violations = [
        (module, imported)
        for module, imports in IMPORTS.items()
        for imported in sorted(imports)
        if get_package(imported) != get_package(module)
        and layer_index[get_package(imported)] >= layer_index[get_package(module)]
    ]
    assert violations == []
