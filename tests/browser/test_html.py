"""Tests of the HTML output in Chromium."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.harness import Project

LONG_FORMULA = "f(x) = " + " + ".join(f"a_{n} x^{n}" for n in range(7))
ANALYSIS = """
    figure, axes = plt.subplots()
    axes.plot([1, 3, 2])
    wide = pd.DataFrame({f"column {n}": [0.006, 0.007] for n in range(11)})
    return Results(Figure(figure, "A line."), Table(wide), 1234567, 0.962)
"""
TEMPLATE = r"""
# Words

Marked[^a], and $x^2$[^a] again.

[^a]: The note.

Copied: $\frac{1}{2} \le \alpha$ and $m = 12{,}000$.

Found: $n = {{ a.count | number }}$, $p = {{ a.share | percent }}$, $d = -0.125$, $$q = 0.4375$$

*Emphasis $LONG$* and <https://example.org/an/address/that/is/much/too/long/for/one/line/of/a/phone>.

- > **Bold $LONG$**

Punctuation {% for n in range(40) %}($x_{ {{ n }} }$), {% endfor %}

# Equations

\begin{align}
LONG &= 1 \\
g &= 2 \tag{a long tag}
\end{align}

::: {.theorem name="Long"}
$$LONG$$
:::

# Tables

::: landscape
{% show a.wide %}Wide.{% endshow %}
:::

::: warning
| name | first | second | third | fourth | fifth | sixth | formula |
|---|---|---|---|---|---|---|---|
| one | 0.006 | 0.006 | 0.006 | 0.006 | 0.006 | 0.006 | $a + b + c$ |
:::

<table id="raw"><tr>{% for n in range(7) %}<td>0.0060000</td>{% endfor %}</tr></table>

| narrow | table |
|---|---|
| 1 | 2 |

# Margins

{% show a.plot %}A plot.{% endshow %}
""".replace("LONG", LONG_FORMULA)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    project = Project.create_minimal(tmp_path_factory.mktemp("html") / "project")
    project.write_config('contents = true\ncover = true\nlists = ["figures", "tables"]')
    results = "plot: Figure; wide: Table; count: int; share: float"
    project.write_analysis(
        ANALYSIS, results=results, preamble="import matplotlib.pyplot as plt, pandas as pd"
    )
    project.write_template(TEMPLATE)
    project.build_html()
    return (project.root / "build/draft/writeup.html").as_uri()


def open_at_width(page, url, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(url)


def test_html_is_self_contained_and_internal_links_resolve(page, url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    assert [request_url for request_url in requests if not request_url.startswith("data:")] == [url]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]
    links_expression = "[...document.querySelectorAll('a[href^=\"#\"], use')]"
    assert page.evaluate(
        f"{links_expression}.every(a => document.getElementById(a.getAttribute('href').slice(1)))"
    )
    page.click("nav >> text=Margins")
    expect(page.get_by_role("heading", name="Margins")).to_be_in_viewport()


def test_only_wide_tables_overflow_at_any_viewport_width(page, url):
    find_overflowing = """() => [...document.querySelectorAll("body *:not(table *, svg *, .tex)")]
        .filter(element => !element.matches(".grid > table"))
        .filter(element => {
            const {left, right} = element.getBoundingClientRect();
            return left < 0 || right > innerWidth;
        }).map(element => element.outerHTML.slice(0, 80))"""
    count_clipped = """() => [...document.querySelectorAll(".equation, .equation .number")]
        .filter(element => element.scrollWidth > element.clientWidth + 1).length"""
    page.goto(url)
    for width in (320, 390, 768, 1024, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (page.evaluate(find_overflowing), page.evaluate(count_clipped)) == ([], 0), width
        assert page.locator("td .math > svg").bounding_box()["width"] > 50
    assert page.locator(".landscape .grid").evaluate("grid => grid.scrollWidth == grid.clientWidth")


def test_scrollable_table_has_shadow_on_side_with_hidden_content(page, url):
    def detect_shadows(table):
        """Return whether the left and right edges of `table` are darker than any background."""
        screenshot = Image.open(io.BytesIO(table.screenshot())).convert("L")
        edges = (
            screenshot.crop((x, 0, x + 1, screenshot.height)) for x in (1, screenshot.width - 2)
        )
        return [sum(edge.histogram()[:215]) > 0.7 * screenshot.height for edge in edges]

    open_at_width(page, url, 390)
    for selector in (".landscape .grid", ".warning .grid", "#raw"):
        table = page.locator(selector).first
        assert detect_shadows(table) == [False, True], selector
        table.evaluate("table => table.scrollTo(10000, 0)")
        assert detect_shadows(table) == [True, False], selector
    assert detect_shadows(page.locator(".grid", has_text="narrow")) == [False, False]


def test_punctuation_stays_on_the_line_of_its_formula(page, url):
    get_line_start_characters = """paragraph => [...paragraph.childNodes].filter(node => node.data).flatMap(node =>
        [...node.data].filter((character, index) => {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + 1);
            return character != " " && range.getBoundingClientRect().left - paragraph.offsetLeft < 1;
        }))"""
    page.goto(url)
    for width in range(350, 410, 6):
        page.set_viewport_size({"width": width, "height": 800})
        assert set(page.get_by_text("Punctuation").evaluate(get_line_start_characters)) == {
            "P",
            "(",
        }


def test_number_in_formula_is_searchable_as_displayed(page, url):
    page.goto(url)
    search = "text => (getSelection().empty(), find(text))"
    texts = ["1,234,567", "96.2%", "-0.125", "−0.125", "0.4375", "12,000", "7,654,321"]
    assert [text for text in texts if not page.evaluate(search, text)] == ["7,654,321"]


def test_a_formula_copies_as_its_tex(page, url):
    page.goto(url)
    page.get_by_text("Copied:").select_text()
    page.keyboard.press("ControlOrMeta+c")
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.locator("textarea").press("ControlOrMeta+v")
    copied = page.locator("textarea").input_value()
    assert copied.strip() == r"Copied: $\frac{1}{2} \le \alpha$ and $m = 12{,}000$."


def test_footnote_reference_is_link_styled_differently_from_exponent(page, url):
    page.goto(url)
    references = page.get_by_text("Marked").get_by_role("link")
    expect(references).to_have_text(["1", "1"])
    expect(references.last.locator("sup")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    references.last.click()
    expect(page.locator(":target")).to_have_text("1 The note.")
