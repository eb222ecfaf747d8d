"""The HTML page, in a real browser with no network."""

import json
import shutil

import pytest
from support import needs_corpus

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
MARKUP = ["<script>document.title='run'</script>", "<UNK>", "\"'><b>&amp;", "<!--", "{{7*7}}"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET.split())


@pytest.fixture
def open_report(browser, ours, tmp_path):
    """Gives the page and the JSON. The page must load nothing else, and log no error."""
    page = browser.new_page(offline=True)
    address = (tmp_path / "page.html").as_uri()
    trouble = []
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))

    def run(arguments):
        data = json.loads(ours.out(f"kaldi-py report --json --html page.html {arguments}"))
        page.goto(address)
        return page, data

    yield run
    page.close()
    assert trouble == []


def listed(page):
    return page.locator(".utterance strong").all_text_contents()


def test_search_sort_filter_and_page(open_report):
    page, data = open_report("$DECODE")
    utterances = data["utterances"]

    def keys(wanted=lambda utterance: True):
        return [utterance["key"] for utterance in utterances if wanted(utterance)]

    assert page.inner_text(".value") == f"{data['percent']:.2f}%"
    assert page.inner_text(".heat .chosen") == f"{data['percent']:.2f}"
    assert page.locator(".finding").count() == len(data["findings"])
    assert page.locator("svg.chart").count() == 3
    assert listed(page) == keys()[:50]
    page.click("#next")
    assert listed(page) == keys()[50:]

    page.fill("[name=search]", "the lord")
    assert listed(page) == keys(lambda u: "THE LORD" in " ".join(u["reference"] + u["hypothesis"]))
    page.click("#reset-all")
    page.select_option("[name=show]", "D")
    assert listed(page) == keys(lambda u: u["deletions"])
    page.select_option("[name=sort]", "key")
    page.check("[name=reverse]")
    assert listed(page) == sorted(keys(lambda u: u["deletions"]), reverse=True)

    page.click("[data-group]:has-text('dev07')")
    assert listed(page) == keys(lambda u: u["key"].startswith("dev07"))
    page.click("#mistakes [data-reference]")
    assert page.locator(".found").count() == data["commonest"]["substitutions"][0]["count"]


def test_markup_in_any_input_shows_as_text(open_report, tmp_path):
    def write(name, line):
        (tmp_path / name).write_text("".join(line(word) + "\n" for word in MARKUP))

    write("ref", lambda word: f"1{word} " + f"{word} a " * 9)
    write("hyp<i>", lambda word: f"1{word} " + f"x{word} a " * 9)
    write("utt2<u>", lambda word: f"1{word} {word}")
    write("keywords", str)
    page, data = open_report("ref 'hyp<i>' --by 'utt2<u>' --keywords keywords")
    assert data["findings"] and page.title().endswith("hyp<i>")
    assert page.locator("script").count() == 2
    for section in ("#mistakes", "#groups", "#words", "#list", "[name=group]"):
        assert all(word in page.text_content(section) for word in MARKUP)
    page.click("#mistakes tr:has-text('<UNK>')")
    assert listed(page) == ["1<UNK>"]


def test_chinese_is_searched_without_spaces(open_report, tmp_path):
    (tmp_path / "ref").write_text("u1 今天 天气 好\nu2 你好\n", "utf-8")
    (tmp_path / "hyp").write_text("u1 今天天 汽好\nu2\n", "utf-8")
    page, _ = open_report("ref hyp --unit char --lang zh")
    assert page.inner_text(".tiles h3") == "字错误率"
    page.fill("[name=search]", "天气")
    assert page.locator(".pairs span").all_text_contents() == ["今", "天", "天", "气\n汽", "好"]
    page.click("[data-show=swallowed]")
    assert (listed(page), page.inner_text("#range")) == (["u2"], "第 1–1 句，共 1 句")


def test_a_long_recording_without_errors_unfolds_on_request(open_report, tmp_path):
    (tmp_path / "ref").write_text("u1" + " a" * 3000)
    page, _ = open_report("ref ref")
    assert page.locator(".pairs span").count() == 1000
    page.click(".pairs button")
    assert page.locator(".pairs span").count() == 3000


@needs_corpus
def test_the_document_stays_small_on_a_large_set(open_report):
    page, data = open_report("$CORPUS/vctk-tri1/{data,graph,decode}")
    assert page.inner_text("#range") == "1–50 of 8,778"
    assert page.locator("*").count() < 8000
    page.fill("[name=search]", data["utterances"][-1]["key"])
    assert listed(page) == [data["utterances"][-1]["key"]]
