"""The live preview, in Chromium. Most tests share one `report watch`, and rewrite its project."""

import http.client
import random
import re
import shutil
import signal
import time
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

import psutil
import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.support.harness import CHECKOUT, Project, collapse_whitespace, wait_until

# The body of an analysis that logs its start, and blocks halfway until the test releases it.
BLOCKING_BODY = """
    should_block = {should_block}
    print("{name} starts in", os.getpid(), flush=True)
    for step in progress(range(4)):
        while step == 2 and should_block and not released:
            time.sleep(0.02)
    return Results({value})
"""
RELEASE_SIGNAL_HANDLER = """
    import signal, time
    released = []
    signal.signal(signal.SIGUSR1, lambda *_: released.append(True))
"""


class WatchProcess:
    """A running `report watch`."""

    def __init__(self, project, log, url):
        self.project, self.url, self._log = project, url, log

    def read_log(self):
        return self._log.read_text("utf-8")

    def list_run_pids(self, name):
        """Return the process ID of each run of the blocking analysis `name`."""
        return [int(pid) for pid in re.findall(rf"{name} starts in (\d+)", self.read_log())]

    def release_analysis(self, name):
        psutil.Process(self.list_run_pids(name)[-1]).send_signal(signal.SIGUSR1)

    def fetch_path(self, path, host="127.0.0.1"):
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(self.url).port)
        try:
            connection.request("GET", path, headers={"Host": host})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()


def write_blocking_analysis(project, name, value="params.n", should_block="True"):
    body = BLOCKING_BODY.format(name=name, value=value, should_block=should_block)
    project.write_analysis(body, name=name, preamble=RELEASE_SIGNAL_HANDLER)


@contextmanager
def start_watch(project, port=0):
    log = project.root.parent / "watch.log"
    with (
        log.open("w") as file,
        project.start_command(
            "watch", "--port", port, "--jobs", 2, stdout=file, stderr=file
        ) as process,
    ):
        try:
            url = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/", log.read_text("utf-8")))
            yield WatchProcess(project, log, url[0])
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)
    assert process.returncode == 0 and "Traceback" not in log.read_text("utf-8")
    wait_until(lambda: project.list_processes() == [], timeout=5)


@pytest.fixture(scope="module")
def shared_watch(tmp_path_factory):
    with start_watch(
        Project.create_minimal(tmp_path_factory.mktemp("preview") / "project")
    ) as watch:
        yield watch


@pytest.fixture
def watch(shared_watch, page):
    """The shared `report watch` with an empty project, which `page` shows."""
    shared_watch.project.write_template("Nothing yet.")
    shared_watch.project.write_config()
    page.goto(shared_watch.url)
    expect_page_text(page, "Nothing yet.")
    return shared_watch


@pytest.fixture
def project(watch):
    return watch.project


def expect_page_text(tab, text):
    expect(tab.locator("main")).to_contain_text(text)
    expect(locate_status(tab)).to_be_empty()


def locate_status(tab):
    return tab.get_by_role("status", include_hidden=True)


def locate_error(tab):
    return tab.get_by_role("alert")


def wait_for_exit(pid):
    return wait_until(lambda: not psutil.pid_exists(pid))


def read_linked_pdf(watch, tab):
    code, content = watch.fetch_path(tab.get_by_role("link", name="PDF").get_attribute("href"))
    assert code == 200, content
    with pypdfium2.PdfDocument(content) as pdf:
        return collapse_whitespace(pdf[0].get_textpage().get_text_bounded())


def test_each_save_reaches_the_page_and_then_the_outputs(project, page):
    project.write_file("analyses/helper.py", "X = 111")
    project.write_analysis("X", preamble="from .helper import X")
    project.write_template("The value is {{ a.value }}, at first.\n")
    expect_page_text(page, "The value is 111, at first.")
    page.evaluate("window.notReloaded = true")

    project.edit_file("templates/main.md.j2", "at first", "and then")
    expect_page_text(page, "111, and then.")
    project.edit_file("templates/main.md.j2", "a.value", "a.valeu")
    expect(locate_error(page)).to_contain_text('templates/main.md.j2:1: a has no result "valeu"')
    expect(page.locator("main")).to_contain_text("111, and then.")
    project.edit_file("templates/main.md.j2", "a.valeu", "a.value")
    expect(locate_error(page)).to_have_count(0)
    project.edit_file("analyses/helper.py", "111", "1/0")
    expect(locate_error(page)).to_contain_text("analyses/helper.py:1: ZeroDivisionError")
    project.edit_file("analyses/helper.py", "1/0", "444")
    expect_page_text(page, "444, and then.")
    shutil.rmtree(project.root / "analyses")
    project.write_analysis("333")
    expect_page_text(page, "333, and then.")
    project.write_analysis("222")
    expect_page_text(page, "222, and then.")
    assert page.evaluate("window.notReloaded")
    wait_until(lambda: b"222" in project.read_outputs().get("results.json", b""))
    wait_until(lambda: "222, and then." in project.read_pdf_text())


def test_only_the_report_is_served_and_only_to_this_machine(watch):
    watch.project.write_file("data/secret.txt", "secret")
    assert [watch.fetch_path(path)[0] for path in ("/data/secret.txt", "/../report.toml")] == [
        404,
        404,
    ]
    for path in ("/", "/page", "/events", "/writeup.pdf"):
        assert watch.fetch_path(path, host="example.org")[0] == 403
    listening = {
        connection.laddr.ip
        for process in watch.project.list_processes()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}


def test_creating_a_missing_file_triggers_a_rebuild(project, page):
    project.write_template('{% include "parts/late.md.j2" %}')
    expect(locate_error(page)).to_contain_text("parts/late.md.j2")
    project.write_file("templates/parts/late.md.j2", "{{ late.value }}")
    expect(locate_error(page)).to_contain_text("templates/parts/late.md.j2:1")
    project.write_analysis("X", name="late", preamble="from .late_helper import X")
    expect(locate_error(page)).to_contain_text("late_helper")
    project.write_file("analyses/late_helper.py", "X = open('incoming/new.txt').read()")
    expect(locate_error(page)).to_contain_text("incoming/new.txt")
    project.write_file("incoming/new.txt", "It has come.")
    expect_page_text(page, "It has come.")


def test_external_and_linked_files_are_watched(project, page, tmp_path):
    outside, linked = tmp_path / "outside.txt", tmp_path / "linked" / "real.txt"
    linked.parent.mkdir()
    outside.write_text("not a number")
    linked.write_text("20")
    (project.root / "link.txt").symlink_to(linked)
    project.write_analysis(f"int(open({str(outside)!r}).read()) + int(open('link.txt').read())")
    project.write_template("Sum {{ a.value }}.")
    expect(locate_error(page)).to_contain_text("not a number")
    outside.write_text("1")
    expect_page_text(page, "Sum 21.")
    linked.write_text("30")
    expect_page_text(page, "Sum 31.")


def test_rebuild_replaces_the_old_error_with_progress(watch, project, page):
    write_blocking_analysis(project, "counting")
    project.write_template("Counted {{ counting.valeu }}.")
    expect(locate_error(page)).to_contain_text("valeu")
    project.edit_file("templates/main.md.j2", "valeu", "value")
    expect(locate_status(page)).to_have_text(re.compile(r"Rebuilding…counting: [0-2] of 4"))
    expect(locate_status(page).get_by_role("progressbar")).to_be_visible()
    expect(locate_error(page)).to_have_count(0)
    expect(page.locator("main")).to_contain_text("Nothing yet.")
    watch.release_analysis("counting")
    expect_page_text(page, "Counted 1.")


def test_save_cancels_the_analysis_that_it_invalidates(watch, project, page):
    def is_cancelled_by(start, fix, value):
        before = len(watch.list_run_pids("endless"))
        start()
        [endless] = wait_until(lambda: watch.list_run_pids("endless")[before:])
        expect(locate_status(page)).to_contain_text("endless: ")
        fix()
        expect_page_text(page, f"Got {value}.")
        return wait_for_exit(endless)

    write_blocking_analysis(project, "endless", value="5")
    assert is_cancelled_by(
        lambda: project.write_template("Got {{ endless.value }}."),
        lambda: write_blocking_analysis(project, "endless", should_block="params.n == 400"),
        1,
    )
    assert is_cancelled_by(
        lambda: project.write_config("[endless]\nn = 400"),
        lambda: project.write_config("[endless]\nn = 100"),
        100,
    )
    project.write_file("data/wait.txt", "yes")
    assert is_cancelled_by(
        lambda: write_blocking_analysis(
            project, "endless", "7", should_block="open('data/wait.txt').read() == 'yes'"
        ),
        lambda: project.write_file("data/wait.txt", "no"),
        7,
    )
    assert is_cancelled_by(
        lambda: write_blocking_analysis(project, "endless", "8"),
        lambda: project.write_template("Got nothing."),
        "nothing",
    )


def test_a_save_leaves_other_analyses_running(watch, project, page):
    write_blocking_analysis(project, "lasting")
    write_blocking_analysis(project, "edited")
    project.write_template("One {{ lasting.value }} {{ edited.value }}.")
    wait_until(lambda: watch.list_run_pids("lasting") and watch.list_run_pids("edited"))

    project.edit_file("templates/main.md.j2", "One", "Two")
    wait_until(lambda: "lasting: still running" in watch.read_log())
    project.edit_file("templates/main.md.j2", "Two", "Two {% if")
    expect(locate_error(page)).to_contain_text("templates/main.md.j2:1")
    project.edit_file("templates/main.md.j2", "Two {% if", "Three")
    expect(locate_status(page)).to_contain_text("lasting: ")
    project.write_config("[vars")
    expect(locate_error(page)).to_contain_text("report.toml")
    project.write_config("[edited]\nn = 2")
    wait_until(lambda: len(watch.list_run_pids("edited")) == 2)
    project.write_analysis("1 / 0", name="edited")
    expect(locate_error(page)).to_contain_text("ZeroDivisionError")

    watch.release_analysis("lasting")  # so that it ends between two builds
    assert wait_for_exit(watch.list_run_pids("lasting")[0])
    project.write_analysis("params.n", name="edited")
    expect_page_text(page, "Three 1 2.")
    assert len(watch.list_run_pids("lasting")) == 1


@pytest.mark.parametrize(
    ("name", "write_expression", "max_runs"),
    [
        ("appends", "open('appends.txt', 'a').write('x')", 1),
        ("rereads", "Path('rereads.txt').write_text(Path('rereads.txt').read_text() + 'x')", 1),
        ("shells", "os.system('printf x >> shells.txt; sleep 0.1')", 2),
    ],
)
def test_failing_analysis_that_writes_a_file_does_not_rerun_endlessly(
    project,
    page,
    name,
    write_expression,
    max_runs,
):
    log = project.write_file(f"{name}.txt", "")
    project.write_analysis(f"{write_expression} / 0", name=name)
    project.write_template(f"{{{{ {name}.value }}}}")
    expect(locate_error(page)).to_contain_text("ZeroDivisionError")
    time.sleep(0.7)  # long enough for several more runs
    expect(locate_error(page)).to_contain_text("ZeroDivisionError")
    run_count = len(log.read_text())
    assert 1 <= run_count <= max_runs
    (project.root / f"analyses/{name}.py").touch()  # requests a retry
    wait_until(lambda: len(log.read_text()) > run_count)


def test_the_link_gives_the_pdf_of_the_page_shown(watch, project, page):
    write_blocking_analysis(project, "printed", should_block="params.n == 3")
    project.write_template("The number is {{ printed.value }}.")
    expect_page_text(page, "The number is 1.")
    assert "The number is 1." in read_linked_pdf(watch, page)  # rendered on demand

    assert project.run_command("build", "--set", "printed.n=2").exit_code == 0
    assert "The number is 1." in read_linked_pdf(watch, page)

    project.edit_file("templates/main.md.j2", "number", "value")
    expect_page_text(page, "The value is 1.")
    project.write_config("[printed]\nn = 3")
    project.write_file("templates/style.css", "p::after { content: 'restyled' }")
    expect(locate_status(page)).to_contain_text("printed: ")
    text = read_linked_pdf(watch, page)
    assert "The value is 1." in text and "restyled" not in text
    watch.release_analysis("printed")
    expect_page_text(page, "The value is 3.")
    assert "The value is 3.restyled" in read_linked_pdf(watch, page)
    (project.root / "templates/style.css").unlink()


def test_pdf_rendering_error_is_shown_and_served(watch, project, page):
    project.write_template("No font has \U0010fffd.")
    expect(locate_error(page)).to_contain_text("U+10FFFD")
    code, content = watch.fetch_path("/writeup.pdf")
    assert code == 500 and b"templates/main.md.j2:1" in content
    assert watch.fetch_path("/writeup.pdf?page=unknown")[0] == 404


def test_any_number_of_tabs_update(watch, project, page):
    tabs = [page.context.new_page() for _ in range(7)]
    for tab in tabs:
        tab.goto(watch.url)
        expect(tab.get_by_role("link", name="PDF")).to_be_visible()
    project.write_template("For all.")
    for tab in (page, *tabs):
        expect_page_text(tab, "For all.")
    page.close()  # the first tab, which holds the connection for the others
    project.write_template("For the rest.")
    for tab in tabs:
        expect_page_text(tab, "For the rest.")


def test_scroll_position_is_kept_when_content_is_added_above(project, page):
    works = (
        f"@misc{{k{n}, author={{Doe, J.}}, title={{Work {n}}}, year=2020}}\n" for n in range(42)
    )
    project.write_file("templates/works.bib", "".join(works))
    project.write_config('bibliography = "templates/works.bib"')
    paragraph = "Paragraph {n} of $x_{{{n}}}$ cites [@k{n}] and has a note.[^{n}] {rest}\n\n[^{n}]: Note.\n\n"
    text = "".join(
        (f"# Part {n}\n\n" if n % 8 == 0 else "") + paragraph.format(n=n, rest="More words. " * 20)
        for n in range(40)
    )
    project.write_template(f"START\n\n{text}")
    expect_page_text(page, "Paragraph 39")
    anchor = page.get_by_text("Paragraph 25 of")
    anchor.evaluate("block => scrollBy(0, block.getBoundingClientRect().top - 20)")
    top = anchor.bounding_box()["y"]

    additions = {
        "A citation": "A citation [@k40].",
        "A footnote": "A footnote.[^new]\n\n[^new]: " + "A long note. " * 30,
        "A heading": "# A heading\n\nWith $y$ and [@k41].\n\n$$z = 1$$",
    }
    for marker, addition in additions.items():
        project.edit_file("templates/main.md.j2", "START", f"START\n\n{addition}")
        expect_page_text(page, marker)
        assert anchor.bounding_box()["y"] == pytest.approx(top, abs=1), marker
    project.write_file(
        "templates/first.md.j2", "# First\n\n" + "A section before.[^1]\n\n" * 9 + "[^1]: N."
    )
    project.write_config('bibliography = "templates/works.bib"', sections=["first", "main"])
    expect_page_text(page, "A section before.")
    assert anchor.bounding_box()["y"] == pytest.approx(top, abs=1)

    patched = page.locator("main").inner_html()
    page.reload()
    assert page.locator("main").inner_html() == patched


def test_page_and_scroll_position_survive_a_restart(page, tmp_path):
    project = Project.create_minimal(tmp_path / "project")
    write_blocking_analysis(project, "a", should_block="params.n == 2")
    project.write_template("Filler.\n\n" * 200 + "The value is {{ a.value }}.")
    with start_watch(project) as watch:
        page.goto(watch.url)
        expect_page_text(page, "The value is 1.")
        page.evaluate("scrollTo(0, 2000)")
    expect(locate_status(page)).to_contain_text("Disconnected")
    expect(page.get_by_role("link", name="PDF")).to_have_count(0)

    project.write_config("[a]\nn = 2")
    with start_watch(project, urlsplit(watch.url).port) as watch:
        expect(locate_status(page)).to_contain_text("Rebuilding…a: ")
        expect(page.locator("main")).to_contain_text("The value is 1.")
        assert page.evaluate("scrollY") == 2000
        wait_until(lambda: watch.list_run_pids("a"))
        watch.release_analysis("a")
        expect_page_text(page, "The value is 2.")
        assert page.evaluate("scrollY") == 2000
        write_blocking_analysis(
            project, "a", value="3"
        )  # which is still running when the command is stopped
        expect(locate_status(page)).to_contain_text("a: ")


def test_a_library_that_is_installed_or_upgraded_is_used_at_the_next_save(page, tmp_path):
    def install_library(version):
        libraries.write_file("tiny.py", f"VERSION = {version!r}")
        libraries.write_file("tiny-1.dist-info/RECORD", f"tiny.py,sha256={version},")

    libraries = Project(tmp_path / "site-packages")
    libraries.root.mkdir()
    project = Project.create_minimal(tmp_path / "project")
    project.env["PYTHONPATH"] = str(libraries.root)
    project.write_analysis("tiny.VERSION", preamble="import tiny")
    project.write_template("It is {{ a.value }}.")
    with start_watch(project) as watch:
        page.goto(watch.url)
        expect(locate_error(page)).to_contain_text("tiny")
        for version in ("old", "newer"):
            install_library(version)
            (project.root / "report.toml").touch()
            expect_page_text(page, f"It is {version}.")


def test_an_image_is_fetched_once_and_again_when_it_changes(project, page):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="10"/>'
    resource_types = []
    page.on("request", lambda request: resource_types.append(request.resource_type))
    project.write_file("templates/bar.svg", svg.format(30))
    project.write_template("Before ![A bar](templates/bar.svg)")
    expect(page.get_by_alt_text("A bar")).to_have_js_property("naturalWidth", 30)
    project.edit_file("templates/main.md.j2", "Before", "After")
    expect_page_text(page, "After")
    project.write_file("templates/bar.svg", svg.format(40))
    expect(page.get_by_alt_text("A bar")).to_have_js_property("naturalWidth", 40)
    assert resource_types.count("image") == 2


def test_page_shows_the_last_of_a_burst_of_saves(project, page):
    rng = random.Random(0)
    for n in range(25):
        edits = [
            partial(
                project.write_template, f"Text {n}: {{{{ burst.value }}}}" + rng.choice(["", "{%"])
            ),
            partial(project.write_analysis, rng.choice([f"params.n + {n}", "1 / 0", "("]), "burst"),
            partial(project.write_config, f"[burst]\nn = {n}"),
        ]
        rng.choice(edits)()
        time.sleep(rng.uniform(0, 0.08))
    project.write_config("[burst]\nn = 500")
    project.write_analysis("params.n + 55", "burst")
    project.write_template("At last {{ burst.value }}.")
    expect_page_text(page, "At last 555.")
    expect(locate_error(page)).to_have_count(0)


def test_any_page_is_patched_into_any_other(page):
    rng = random.Random(0)

    def generate_blocks(depth):
        def generate_element():
            tag = rng.choice(["div", "section", "b"])
            attribute = rng.choice(["", "", ' class="x"', ' id="y"', ' class="z" hidden'])
            return f"<{tag}{attribute}>{generate_blocks(depth - 1)}</{tag}>"

        texts = ["a", "b 1", "b 2", "\n", "<!-- c -->", "<hr>"]
        count = rng.randrange(6)
        return "".join(
            generate_element() if depth and rng.random() < 0.6 else rng.choice(texts)
            for _ in range(count)
        )

    pages = [f"<main>{generate_blocks(3)}</main>" for _ in range(300)]
    page.add_script_tag(path=CHECKOUT / "report/cli/watch/patch.js")
    patched = page.evaluate(
        """pages => pages.map(html => {
            replacePage(new DOMParser().parseFromString(html, "text/html"));
            return document.body.isEqualNode(new DOMParser().parseFromString(html, "text/html").body);
        })""",
        pages,
    )
    assert patched == [True] * 300


def test_template_error_can_be_fixed_in_the_analysis(project, page):
    project.write_analysis("1", name="renamed")
    project.write_template("Total {{ renamed.total }}.")
    expect(locate_error(page)).to_contain_text('no result "total"')
    project.write_analysis("6", name="renamed", results="total: int")
    expect_page_text(page, "Total 6.")
