"""Workarounds for pandoc output that LibreOffice renders incorrectly."""

from lxml import etree

from .package import Element

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"

_MATH_CONTAINER_TAGS = [_MATH + name for name in "oMath e sub sup num den lim deg".split()]
_UNARY_OPERATORS = frozenset("+-−±∓¬")  # valid without a left operand
_BINARY_OPERATORS = frozenset("=<>≤≥≠≈≡∼≃≪≫∝∈∉⊂⊆⊃⊇∪∩∧∨*∗×⋅·÷/∘⊕⊗⊥∣")
_RESERVED_SYMBOLS = frozenset("|#&%_^~`[]()")  # in LibreOffice Math, where | means "or"


def apply_libreoffice_workarounds(root: Element) -> None:
    """Rewrite the equations and pictures under `root` in place."""
    for equation_array in root.findall(f".//{_MATH}eqArr"):
        _convert_to_matrix(equation_array)
    for container in list(root.iter(*_MATH_CONTAINER_TAGS)):
        for run in _find_misparsed_runs(list(container)):
            _mark_as_literal(run)
    # LibreOffice renders any closing delimiter as a parenthesis unless endChr follows sepChr.
    for separator in root.findall(f".//{_MATH}sepChr"):
        if (closing := separator.getparent().find(f"{_MATH}endChr")) is not None:
            closing.addprevious(separator)
    for accent in root.iterfind(f".//{_MATH}accPr/{_MATH}chr[@{_MATH}val='‾']"):
        accent.set(f"{_MATH}val", "\N{COMBINING OVERLINE}")
    for picture in root.iter(f"{_DRAWING}inline"):
        picture.attrib.update(dict.fromkeys(["distT", "distB", "distL", "distR"], "0"))


def _convert_to_matrix(equation_array: Element) -> None:
    """Convert `equation_array` to a matrix in place, if it has alignment points.

    Pandoc 3 marks them with "&", which LibreOffice would print. Pandoc 2 writes a matrix itself.
    """
    rows: list[list[list[Element]]] = []
    for line in equation_array.iterfind(f"{_MATH}e"):
        rows.append([[]])
        for child in line:
            # A literal "&" also has run properties, so its run has two children.
            if len(child) == 1 and child.findtext(f"{_MATH}t") == "&":
                rows[-1].append([])
            else:
                rows[-1][-1].append(child)
    column_count = max(map(len, rows), default=1)
    if column_count == 1:
        return
    equation_array.clear()
    equation_array.tag = f"{_MATH}m"
    properties = _append_math_element(equation_array, "mPr")
    _append_math_element(properties, "plcHide", "1")
    columns = _append_math_element(properties, "mcs")
    for column_index in range(column_count):
        column = _append_math_element(_append_math_element(columns, "mc"), "mcPr")
        _append_math_element(column, "count", "1")
        _append_math_element(column, "mcJc", "left" if column_index % 2 else "right")
    for cells in rows:
        row = _append_math_element(equation_array, "mr")
        for children in cells + [[] for _ in range(column_count - len(cells))]:
            _append_math_element(row, "e").extend(children)


def _append_math_element(parent: Element, name: str, value: str = "") -> Element:
    return etree.SubElement(parent, _MATH + name, {f"{_MATH}val": value} if value else {})


def _find_misparsed_runs(children: list[Element]) -> list[Element]:
    """Return the runs in `children` that are reserved symbols or operators missing an operand.

    LibreOffice renders those as "¿", and they are common in TeX: `&= b`, `w^*`, `x^+`.
    """
    symbols = [child.findtext(f"{_MATH}t") or "" for child in children]
    operators = _BINARY_OPERATORS | _UNARY_OPERATORS
    runs = []
    for index, symbol in enumerate(symbols):
        lacks_left_operand = symbol in _BINARY_OPERATORS and (
            index == 0 or symbols[index - 1] in operators
        )
        lacks_right_operand = symbol in operators and index + 1 == len(symbols)
        if symbol in _RESERVED_SYMBOLS or lacks_left_operand or lacks_right_operand:
            runs.append(children[index])
    return runs


def _mark_as_literal(run: Element) -> None:
    if run.find(f"{_MATH}rPr") is None:
        run.insert(0, etree.Element(f"{_MATH}rPr"))
    run.find(f"{_MATH}rPr").insert(0, etree.Element(f"{_MATH}lit"))
