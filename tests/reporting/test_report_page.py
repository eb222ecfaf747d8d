"""The HTML pages, in real browsers with no network."""

import json
import re
import shutil
import subprocess

import pytest
from support import Shell, browsers, needs_corpus

MARKUP = ["<script>document.title='run'</script>", "<UNK>", "\"'><b>&amp;", "<!--", "{{7*7}}"]
FOCUS = "document.activeElement"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with getattr(browsers, request.param)(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """It must load nothing else, and log no error."""
    browser.trouble.clear()
    yield browser
    assert browser.trouble == []


@pytest.fixture(scope="module")
def demo(tools_dir, tmp_path_factory):
    """The address of the demo decode's page, and its JSON."""
    directory = tmp_path_factory.mktemp("demo")
    (directory / "keywords").write_text("HE\n")
    command = "kaldi-py report --json --html page.html --keywords keywords $DECODE"
    return (directory / "page.html").as_uri(), json.loads(
        Shell(directory, [tools_dir]).out(command)
    )


@pytest.fixture
def show(page, ours, tmp_path):
    """Writes the files, opens the page of a command, and gives its JSON."""

    def run(command, **files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        data = json.loads(ours.out(f"kaldi-py {command} --json --html page.html"))
        page.open((tmp_path / "page.html").as_uri())
        return data

    return run


def listed(page):
    return page.texts(".utterance strong")


def keys(data, wanted=lambda utterance: True):
    return [utterance["key"] for utterance in data["utterances"] if wanted(utterance)]


def search(page, text):
    page.js("document.querySelector('[name=search]').select()")
    page.js("document.querySelector('[name=search]').focus()")
    page.type(text)


def test_search_sort_filter_and_page(page, demo):
    address, data = demo
    page.open(address)
    assert page.texts(".value")[0] == f"{data['percent']:.2f}%"
    assert page.texts(".heat .chosen") == [f"{data['percent']:.2f}"]
    assert len(page.texts("svg.chart")) == 3
    assert listed(page) == keys(data)[:50]
    page.click("#next")
    assert listed(page) == keys(data)[50:]

    search(page, "the  lord")
    wanted = keys(data, lambda u: "THE LORD" in " ".join(u["reference"] + u["hypothesis"]))
    assert listed(page) == wanted and wanted
    assert [text[:4] for text in page.texts(".found")[:2]] == ["THE", "LORD"]
    page.click("#reset-all")
    page.choose("show", "D")
    assert listed(page) == keys(data, lambda u: u["deletions"])
    page.choose("sort", "key")
    page.click("[name=reverse]")
    assert listed(page) == sorted(keys(data, lambda u: u["deletions"]), reverse=True)

    page.click("td:has([href$=dev07]) + td")
    assert listed(page) == keys(data, lambda u: u["key"].startswith("dev07"))
    page.click("#mistakes a")
    assert len(page.texts(".found")) == data["commonest"]["substitutions"][0]["count"]
    search(page, "the lord")
    assert listed(page) == wanted


def test_a_keyword_opens_the_utterances_that_hold_it_whole(page, demo):
    address, data = demo
    page.open(address)
    page.click("#words a")
    assert listed(page) == keys(data, lambda u: "HE" in u["reference"] + u["hypothesis"])
    found = page.texts(".found")
    assert found and all("HE" in text.split("\n") for text in found)


def test_findings_come_largest_first_and_open_their_utterances(page, demo):
    address, data = demo
    errors = [finding["errors"] for finding in data["findings"]]
    assert len(errors) > 1 and errors == sorted(errors, reverse=True)
    for number, finding in enumerate(data["findings"], 1):
        page.open(address)
        page.click(f".finding:nth-child({number}) p")
        assert set(listed(page)) == set(finding["utterances"]) != set()
        assert finding["title"] in page.texts("#filters")[0]


def test_a_table_is_one_tab_stop_and_focus_follows_a_selection(page, demo):
    page.open(demo[0])
    page.js("document.querySelector('#mistakes a').focus()")
    tables = f"[...document.querySelectorAll('table')].indexOf({FOCUS}.closest('table'))"
    for number in (1, 2):
        page.press("Tab")
        assert page.js(tables) == number
    page.press("Shift", "Tab")
    page.press("ArrowDown")
    page.press("Tab")
    page.press("Shift", "Tab")
    second = demo[1]["commonest"]["deletions"][1]
    assert page.js(f"{FOCUS}.textContent") == second["reference"]

    page.press("Enter")
    assert page.js(f"{FOCUS}.closest('section').id") == "utterances"
    assert len(page.texts(".found")) == second["count"]
    page.back()
    assert page.js(f"{FOCUS}.textContent") == second["reference"]
    page.js("addEventListener('keydown', e => document.title = e.key + e.defaultPrevented)")
    page.press("PageUp")
    assert page.js("document.title") == "PageUpfalse"


def test_the_view_is_in_the_address_and_the_history(page, demo):
    page.open(demo[0])
    everything = listed(page)
    page.click("#mistakes a")
    confused = listed(page)
    search(page, "lord")
    page.choose("sort", "key")
    searched, address = listed(page), page.js("location.href")
    page.reload()
    assert listed(page) == searched != confused != everything
    page.back()
    page.back()
    assert listed(page) == confused
    page.back()
    assert listed(page) == everything

    page.open(address)
    assert listed(page) == searched
    assert page.each("[name=search], [name=sort]", "e.value") == ["lord", "key"]
    assert abs(page.each("#utterances h2", "e.getBoundingClientRect().top")[0]) < 100
    page.click("nav a")
    assert listed(page) == searched
    page.click(".utterance a")
    page.reload()
    assert listed(page) == searched[:1]
    page.open(demo[0] + "#utterances?page=9&sort=x&show=constructor&finding=7&group=%")
    assert page.texts("#range") == ["No utterance matches"]


def test_right_to_left_text_runs_that_way(page, show):
    reference = "u1 iPhone Pro ولد صغير في البيت\nu2 a b\n"
    show("report ref hyp", ref=reference, hyp=reference.replace("صغير", "كبير"))
    left = page.each(".pairs span", "e.getBoundingClientRect().left")
    assert left[1] > left[0] > left[2] > left[3] > left[4] > left[5] > left[7] > left[6]
    page.click("#mistakes a")
    assert page.texts("#filters bdi") == ["صغير", "→", "كبير"]
    said, arrow, heard = page.each("#filters bdi", "e.getBoundingClientRect().left")
    assert said < arrow < heard


def test_printing_gives_everything_and_names_the_filter(page, demo):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    address, data = demo

    def printed():
        command = ["pdftotext", "-layout", "-", "-"]
        return subprocess.run(command, input=page.pdf(), capture_output=True).stdout.decode()

    page.open(address)
    tables, _, utterances = printed().partition("Reference above")
    assert all(group["label"] in tables for group in data["breakdowns"][0]["groups"])
    assert all(key in utterances for key in keys(data))
    assert "Previous" not in utterances and len(listed(page)) == 50
    assert page.each(".bar i", "getComputedStyle(e).printColorAdjust")[0] == "exact"
    page.choose("show", "D")
    assert "with deletions" in printed().partition("Reference above")[2]


def test_a_phone_shows_every_link_bar_and_the_chosen_cell(page, demo):
    page.open(demo[0], width=390)
    width = page.js("document.documentElement.clientWidth")
    assert page.js("document.documentElement.scrollWidth") == width <= 500
    assert max(page.each("nav a, .chosen, td", "e.getBoundingClientRect().right")) <= width
    assert min(page.each(".wide .bar", "e.offsetWidth")) > 250


def test_markup_in_any_input_shows_as_text(page, show):
    def lines(line):
        return "".join(line(word) + "\n" for word in MARKUP)

    files = {
        "ref": lines(lambda word: f"1{word} " + f"{word} a " * 9),
        "hyp<i>": lines(lambda word: f"1{word} " + f"x{word} a " * 9),
        "utt2<u>": lines(lambda word: f"1{word} {word}"),
        "keywords": lines(str),
    }
    data = show("report ref 'hyp<i>' --by 'utt2<u>' --keywords keywords --format kaldi", **files)
    assert data["findings"] and page.js("document.title").endswith("hyp<i>")
    assert len(page.texts("script")) == 2
    for section in ("#mistakes", "#groups", "#words", "#list", "[name=group]"):
        assert all(word in page.texts(section)[0] for word in MARKUP)
    page.click("#mistakes [href*=UNK]")
    assert listed(page) == ["1<UNK>"]


def test_text_is_found_as_people_type_it(page, show):
    show("report ref ref", ref="u1 今天 二十 九 度 了\nu2 i don't know\nu3 ＡＢＣ\n")
    for typed, key, found in (
        ("二十九度", "u1", ["二十", "九", "度"]),
        ("I  don’t", "u2", ["i", "don't"]),
        ("abc", "u3", ["ＡＢＣ"]),
    ):
        search(page, typed)
        assert (listed(page), page.texts(".found")) == ([key], found)


def test_a_chinese_page_is_chinese_throughout(page, show):
    files = {
        "ref": "u1 今天 天气 好\nu2 你好\nu3 ok\nu4 是\n",
        "hyp": "u1 今天天 汽好\nu2\nu3 ok\n",
    }
    show("report ref hyp --unit mixed --lang zh --mode present --keywords k", k="天气", **files)
    assert page.texts(".tiles h3")[0] == "混合错误率 [不完整]"
    assert page.texts(".tiles p")[3:5] == ["汉字 42.86%", "拉丁字母 0.00%"]
    assert page.texts("#words a") == ["天气"]
    page.click("#words a")
    assert page.texts(".found") == ["天", "气\n汽"]
    page.click("a.mark")
    assert (listed(page), page.texts("#range")) == (["u2"], ["第 1–1 句，共 1 句"])


def test_a_long_recording_unfolds_on_request(page, show):
    show("report ref ref", ref="u1" + " a" * 3000)
    assert len(page.texts(".pairs span")) == 1000
    page.click(".pairs button")
    assert len(page.texts(".pairs span")) == 3000


@needs_corpus
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_document_stays_small_on_a_large_set(page, show):
    data = show("report $CORPUS/vctk-tri1/{data,graph,decode}")
    assert page.texts("#range") == ["1–50 of 8,778"]
    assert page.js("document.querySelectorAll('*').length") < 9000
    search(page, data["utterances"][-1]["key"])
    assert listed(page) == [data["utterances"][-1]["key"]]


def test_a_comparison_shows_what_each_system_fixed_and_broke(page, show):
    files = {
        "ref": "u1 a b c d\nu2 e f\nu3 g h\n",
        "a": "u1 a x c y\nu2 e f\nu3 g h\n",
        "b": "u1 a b c z\nu2 e <i>\nu3 g h\n",
    }
    show("compare a b --ref ref", **files)
    assert page.texts(".value")[:3] == ["25.00%", "25.00%", "+0.00"]
    assert page.texts("#changes td") == ["b", "x", "1", "f", "<i>", "1"]
    assert (page.texts(".pairs .fixed"), page.texts(".pairs .broken")) == (["b\nx"], ["f\n<i>"])
    left = page.each(".utterance:first-child .pairs", "e.getBoundingClientRect().left")
    assert left[1] - left[0] > 400
    page.click("#changes .card:last-child a")
    page.reload()
    assert (listed(page), page.texts(".found")) == (["u2"], ["f\n<i>"])
    page.click("#reset-all")
    page.choose("show", "better")
    assert listed(page) == ["u1"]


def test_a_comparison_of_decodes_adds_up_and_fits_a_phone(page, show):
    data = show("compare $DEMO/exp/tri{1,2}/decode_test --graph $GRAPH --lang zh")
    fixed, broken = (int(re.search(r"\d+", title)[0]) for title in page.texts("#changes h3"))
    assert fixed - broken == data["a"]["errors"] - data["b"]["errors"]
    assert str(data["b"]["origin"]["lm_weight"]) in page.texts(".tiles > :nth-child(2) p")[-1]
    page.click("#groups a")
    assert len({key[:6] for key in listed(page)}) == 1
    page.open(page.js("location.href"), width=390)
    assert page.js("document.documentElement.scrollWidth") <= 500
