"""Word and phone alignment, CTMs and posteriors, against the real Kaldi."""

import pytest
from support import CORPUS, DEMO, GRAPH, mask_properties, needs_corpus
from support.lattices import entry, paths
from support.speech import WORDS, spoken_archive, write_language

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.transitions import read_transition_model

WORDS_TOOL = "lattice-align-words {options} {boundaries} {model} {input} ark:-"
LEXICON_TOOL = "lattice-align-words-lexicon {options} {lexicon} {model} {input} ark:-"
PHONES_TOOL = "lattice-align-phones {options} {model} {input} ark:-"
BEST = "lattice-1best --acoustic-scale=0.08 {input} ark:- | "
ALIGNMENTS = "lattice-best-path {input} ark:/dev/null ark:- | ali-to-phones "


def given(template, options, input="{input}"):
    return template.replace("{options}", options + " {options}").replace("{input}", input)


ALIGNERS = {
    "words": WORDS_TOOL,
    "words_labelled": given(WORDS_TOOL, "--silence-label=9 --partial-word-label=8"),
    "words_whole_only": given(WORDS_TOOL, "--output-error-lats=false"),
    "lexicon": LEXICON_TOOL,
    "lexicon_labelled": given(LEXICON_TOOL, "--partial-word-label=8 --max-expand=10"),
    "phones": PHONES_TOOL,
    "phones_with_epsilons": given(PHONES_TOOL, "--remove-epsilon=false"),
    "phone_labels": given(PHONES_TOOL, "--replace-output-symbols=true"),
}
PIPELINES = ALIGNERS | {
    "ctm": BEST + given(WORDS_TOOL, "", "ark:-") + " | nbest-to-ctm ark:- -",
    "chain_ctm": BEST
    + given(LEXICON_TOOL, "", "ark:-")
    + " | lattice-1best ark:- ark:- | nbest-to-ctm --frame-shift=0.03 --print-silence ark:- -",
    "fine_ctm": BEST + "nbest-to-ctm --frame-shift=0.0007 --precision=11 ark:- -",
    "prons": BEST + given(WORDS_TOOL, "", "ark:-") + " | nbest-to-prons {model} ark:- -",
    "ali": ALIGNMENTS + "{model} ark:- ark,t:-",
    "ali_frames": ALIGNMENTS + "--per-frame {model} ark:- ark:-",
    "ali_lengths": ALIGNMENTS + "--write-lengths {model} ark:- ark:-",
    "ali_lengths_text": ALIGNMENTS + "--write-lengths {model} ark:- ark,t:-",
    "ali_ctm": ALIGNMENTS + "--ctm-output {model} ark:- -",
    "post": "lattice-to-post --acoustic-scale=0.1 {input} ark:- ark,t:likes; cat likes",
    "post_text": "lattice-to-post {input} ark,t:-",
    "post_frames": "lattice-copy --write-compact=false {input} ark:- |"
    " lattice-to-post --lm-scale=0.5 --acoustic-scale=0.05 ark:- ark:-",
    "post_log": "lattice-to-post --acoustic-scale=0.1 {input} ark:/dev/null 2>&1"
    " | sed '1d; s/^LOG ([^ ]* //'",
    "arc_post": "lattice-arc-post --acoustic-scale=0.1 {input} -",
    "arc_post_full": "lattice-arc-post --lm-scale=0.5 --acoustic-scale=0.05 --min-post=0.01"
    " --print-alignment {model} {input} -",
    "phone_lattice": "lattice-to-phone-lattice {model} {input} ark:-",
    "phones_as_ids": "lattice-to-phone-lattice --replace-words=false {model} {input} ark:-",
}
TOY = {"model": "toy.mdl", "boundaries": "boundaries", "lexicon": "lexicon", "input": "ark:in"}
TOY |= {"options": ""}
MODEL = DEMO / "exp" / "tri1" / "final.mdl"


def real(model, lang, lattices):
    return {
        "model": model,
        "boundaries": f"{lang}/phones/word_boundary.int",
        "lexicon": f"{lang}/phones/align_lexicon.int",
        "input": f'"ark:gunzip -c {lattices}|"',
        "options": "",
    }


KJV = real(MODEL, GRAPH, "$DECODE/lat.2.gz")


@pytest.fixture
def toy(tmp_path):
    """Writes the toy language. `toy(archive)` writes the input `in`."""
    write_language(tmp_path)
    return (tmp_path / "in").write_text


@pytest.mark.parametrize("name", PIPELINES)
def test_real_lattices(name, same_as_kaldi):
    same_as_kaldi(PIPELINES[name].format(**KJV))


@pytest.mark.parametrize("name", PIPELINES)
def test_random_lattices_some_cut_off(name, same_as_kaldi, toy):
    toy(spoken_archive(1, cut_off=0.3))
    same_as_kaldi(PIPELINES[name].format(**TOY))


@pytest.mark.parametrize("name", ["words", "lexicon", "phones", "ali_lengths"])
def test_self_loops_first(name, same_as_kaldi, toy):
    toy(spoken_archive(2, reorder=False, cut_off=0.3))
    same_as_kaldi(PIPELINES[name].format(**TOY | {"options": "--reorder=false"}))


@pytest.mark.parametrize(
    "script",
    [
        given(WORDS_TOOL, "--max-expand=0.5"),
        given(LEXICON_TOOL, "--max-expand=0.5"),
        given(LEXICON_TOOL, "--max-expand=0.5 --output-if-empty"),
    ],
    ids=["words", "lexicon", "lexicon_passed"],
)
def test_lattices_past_max_expand(script, same_as_kaldi):
    same_as_kaldi(script.format(**KJV) + " 2>log || echo $?; grep -o 'Successfully.*' log")


def test_a_lexicon_that_relabels_and_is_ambiguous(same_as_kaldi, toy, tmp_path):
    toy(spoken_archive(3))
    rows = (tmp_path / "lexicon").read_text().replace("0 0 1", "0 9 1").replace("1 1 2", "1 0 2")
    (tmp_path / "lexicon").write_text(rows + "2 2 3 6\n2 2 3 6 1\n0 7 1 1\n1 1\n0 0 2\n")
    same_as_kaldi(LEXICON_TOOL.format(**TOY))


@pytest.mark.parametrize("name", ["words", "lexicon"])
def test_each_arc_is_one_word_and_the_best_paths_stay(name, ours, toy):
    def best_costs(options):
        costs = {}
        for words, _, graph, acoustic in options:
            costs[words] = min(costs.get(words, 1e9), graph + acoustic)
        return costs

    archive = spoken_archive(4)
    toy(archive)
    aligned = ours.text(ALIGNERS[name].format(**TOY) + " | lattice-copy ark:- ark,t:-")
    arcs = [fields for fields in map(str.split, aligned.splitlines()) if len(fields) == 4]
    assert len(arcs) > 500
    for _, _, word, weight in arcs:
        ids = list(map(int, weight.split(",")[2].split("_")))
        assert ids[0] % 2 == 0 and (int(word), [n // 2 for n in ids if n % 2 == 0]) in WORDS
    after = paths(aligned)
    for key, before in paths(archive).items():
        assert best_costs(after[key]) == pytest.approx(best_costs(before), abs=1e-3)


@pytest.mark.parametrize("name", ["words", "lexicon", "phone_labels"])
def test_a_long_recording_with_every_frame_on_its_first_arc(name, ours, toy):
    count = 100_000
    arcs = [f"{n} {n + 1} 2 0,0," for n in range(count)]
    arcs[0] += "_".join(["6_5_12_11_11"] * count)
    toy(entry("u", " | ".join([*arcs, str(count)])))
    ctm = ours.text(ALIGNERS[name].format(**TOY) + " | nbest-to-ctm ark:- - | tail -1")
    assert ctm == ("u 1 4999.970 0.030 6\n" if name == "phone_labels" else "u 1 4999.950 0.050 2\n")


CORPUS_SETS = {
    "weather": ("weather-tri1", "final.mdl", "decode/lat.*.gz"),
    "weather_mono": ("weather-tri1", "final_mono.mdl", "decode_mono/lat.1.gz"),
    "teamlab": ("teamlab-en-mono", "final_tri1.mdl", "decode_tri1/lat.1.gz"),
    "indonesian": ("indonesian-mono", "final.mdl", "decode/lat.1.gz"),
    "chain": ("odd/chain-with-model", "final.mdl", "decode/lat.1.gz"),
    "2016": ("odd/word-aligned-2016", "final.mdl", "lat.1.gz"),
}


@needs_corpus
@pytest.mark.parametrize("corpus_set", CORPUS_SETS)
def test_corpus(corpus_set, ours, live_kaldi):
    home, model, lattices = CORPUS_SETS[corpus_set]
    files = real(CORPUS / home / model, CORPUS / home / "graph", CORPUS / home / lattices)
    names = ["words", "ctm", "ali_lengths", "arc_post_full"]
    names += ["lexicon", "chain_ctm", "phones", "post"] * (corpus_set != "teamlab")
    for name in names:
        script = PIPELINES[name].format(**files)
        same = mask_properties(ours.out(script)) == mask_properties(live_kaldi.out(script))
        assert same, name


@needs_corpus
def test_the_alignment_published_in_2016(ours):
    home = CORPUS / "odd" / "word-aligned-2016"
    script = f"lattice-align-words --silence-label=1 {home}/graph/phones/word_boundary.int"
    found = ours.out(f"{script} {home}/final.mdl ark:{home}/lat.1.gz ark,t:-")
    assert found == ours.out(f"gunzip -c {home}/lat_aligned.1.gz")


def test_times_of_a_chain_model(ours):
    path = entry("u", "0 1 1 0,10,1_1_1 | 1 2 3 0,0,1_1 | 2 0,0,").encode()
    ctm = ours.text("nbest-to-ctm --frame-shift=0.03 ark:- -", path)
    assert ctm == "u 1 0.00 0.09 1\nu 1 0.09 0.06 3\n"


def test_the_short_form_spells_the_words(ours):
    script = "python -m kaldi_py.lattice nbest-to-ctm --word-symbol-table=words ark:-"
    ctm = ours.text(f"printf '<eps> 0\\n你好 2\\n' > words; {script}", entry("u", "F").encode())
    assert ctm == "u 1 0.000 0.010 你好\n"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("nbest-to-ctm ark:in ark:-", "goes to a file name"),
        ("nbest-to-ctm --frame-shift=0 ark:in -", "must be positive"),
        ("ali-to-phones --per-frame --write-lengths toy.mdl ark:in ark:-", "exclude each other"),
    ],
)
def test_bad_arguments(script, message, ours, toy):
    toy(entry("u", "F"))
    assert message in ours.error(script)


def test_alignment_that_would_never_end_is_refused(ours, toy):
    silence = "_".join(["2"] + ["1"] * 999)
    arcs = [f"{n} {n + 1} 0 0,0,{silence}_{last}" for n in range(40) for last in (1, 2)]
    toy(entry("u", " | ".join(["41 0 0 0,0,4", *arcs, "40"])))
    assert "passes the size limit" in ours.error(WORDS_TOOL.format(**TOY))


@pytest.mark.parametrize("case", ["A", "empty", "cycle", "no_path"])
def test_a_ctm_needs_a_single_path(case, ours):
    assert "not a single path" in ours.error("nbest-to-ctm ark:- -", entry("u", case).encode())


@pytest.mark.parametrize("name", ["words", "lexicon", "phones", "post", "arc_post"])
def test_lattices_without_a_path_are_left_out(name, ours, toy):
    good = spoken_archive(5, 3)
    toy(good)
    expected = ours.out(PIPELINES[name].format(**TOY))
    toy(entry("empty", "empty") + entry("no_path", "0 1 1 1,1,4 | 2 0,0,") + good)
    result = ours.run(PIPELINES[name].format(**TOY))
    assert (result.returncode, result.stdout) == (0, expected)
    assert result.stderr.count(b"WARNING") == 2


def test_posteriors_ignore_states_on_no_path(ours, toy):
    toy(entry("u", "1 2 1 0,0,4_3 | 1 2 2 0,0,4_2 | 1 3 1 0,0,2 | 0 2 3 0,0,6 | 2 0,0,"))
    assert ours.text("lattice-to-post ark:in ark,t:-") == "u [ 4 1 ] [ 2 0.5 3 0.5 ] \n"
    assert ours.text("lattice-arc-post ark:in -") == "u\t0\t2\t0.5\t1\nu\t0\t2\t0.5\t2\n"


@pytest.mark.parametrize("name", ["words", "lexicon", "phones", "post", "arc_post"])
@pytest.mark.parametrize(("case", "cause"), [("cycle", "a cycle"), ("nan", "a cost that is NaN")])
def test_broken_lattices(name, case, cause, ours, toy):
    toy(entry("u", case))
    assert f"in: utterance u: the lattice has {cause}" in ours.error(PIPELINES[name].format(**TOY))


@pytest.mark.parametrize(
    "name", ["words", "lexicon", "phones", "ali", "arc_post_full", "phone_lattice"]
)
@pytest.mark.parametrize(
    ("model", "lattices"),
    [("toy.mdl", "tri1/decode_dev"), (MODEL, "tri2/decode_test")],
    ids=["too_small", "large_enough"],
)
def test_the_wrong_model(name, model, lattices, ours, toy):
    files = real(model, GRAPH, DEMO / "exp" / lattices / "lat.1.gz")
    assert f"the model {model} does not match" in ours.error(PIPELINES[name].format(**files))


@pytest.mark.parametrize("name", ["words", "lexicon", "phones"])
@pytest.mark.parametrize("reorder", [True, False])
def test_the_wrong_reorder_option(name, reorder, ours, toy):
    toy(spoken_archive(6, reorder=reorder))
    script = ALIGNERS[name].format(**TOY | {"options": f"--reorder={not reorder}"})
    assert "--reorder" in ours.error(script)


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("words", "sed -i 5d boundaries", "phone 5 is not among the word boundaries"),
        ("words", "sed -i 's/3 begin/3 end/' boundaries", "a word starts with phone 3"),
        ("words", "echo 'AA_B begin' >> boundaries", "boundaries: line 8: expected a phone"),
        ("words", "echo '1 end' >> boundaries", "line 8: phone 1 is listed twice"),
        ("words", ": > boundaries", "lists no phones"),
        ("words", "sed -i 's/,[0-9_]*$/,/' in", "no transition-ids"),
        ("lexicon", "sed -i 2d lexicon", "word 1 is not in the lexicon lexicon"),
        ("lexicon", "echo 'a a AH' >> lexicon", "lexicon: line 8: expected only the numbers"),
        ("lexicon", "echo '0 0' >> lexicon", "line 8: expected two words and then phones"),
        ("lexicon", "echo '1 2 2' >> lexicon", "word 1 has two labels"),
        ("lexicon", "sed -i 's/$/ 5/' lexicon", "is it the one that the graph was made with?"),
        ("lexicon", ": > lexicon", "lists no words"),
        ("phones", "cp lexicon toy.mdl", "toy.mdl: cannot read a transition model: expected <Tr"),
        ("phones", "sed -i 's/^7 0/8 0/' toy.mdl", "state 0 of phone 8 is not in its topology"),
        ("phones", "sed -i 's/ -0.69//' toy.mdl", "not one for each transition"),
    ],
)
def test_bad_files(name, edit, message, ours, toy):
    toy(spoken_archive(7, 20))
    assert message in ours.error(f"{edit}; {ALIGNERS[name].format(**TOY)}")


@pytest.mark.parametrize("name", ["words", "lexicon"])
def test_files_as_people_save_them(name, ours, toy, tmp_path):
    toy(spoken_archive(8, 20))
    clean = ours.out(ALIGNERS[name].format(**TOY))
    for file in map(tmp_path.joinpath, ["boundaries", "lexicon", "toy.mdl"]):
        text = file.read_bytes().strip().replace(b" ", b" \t").replace(b"\n", b" \r\n\r\n")
        file.write_bytes(b"\xef\xbb\xbf" + text)
    assert ours.out(ALIGNERS[name].format(**TOY)) == clean


def test_a_binary_chain_model_from_a_pipe_that_never_ends(ours, kaldi, toy, tmp_path):
    toy(spoken_archive(9, 20))
    (tmp_path / "binary.mdl").write_bytes(kaldi("copy-transition-model toy.mdl -"))
    piped = TOY | {"model": "'cat binary.mdl /dev/zero|'"}
    assert ours.out(WORDS_TOOL.format(**piped)) == ours.out(WORDS_TOOL.format(**TOY))


def test_a_text_model(ours, live_kaldi):
    live_kaldi.out(f"copy-transition-model --binary=false {MODEL} text.mdl")
    as_text = KJV | {"model": "text.mdl"}
    assert ours.out(WORDS_TOOL.format(**as_text)) == ours.out(WORDS_TOOL.format(**KJV))


def test_a_damaged_model_is_read_or_refused(tmp_path):
    whole, path = MODEL.read_bytes(), tmp_path / "damaged.mdl"
    end = whole.index(b"</TransitionModel>")
    topology_end = whole.index(b"</Topology>")
    for place in [*range(40), *range(topology_end - 450, topology_end + 60, 3), end - 99, end + 9]:
        path.write_bytes(whole[:place])
        with pytest.raises(KaldiPyError, match="damaged.mdl: cannot read a transition model"):
            read_transition_model(str(path))
        path.write_bytes(whole[:place] + (b"\x7f", b"\xff")[place % 2] + whole[place + 1 :])
        try:
            assert read_transition_model(str(path)).num_ids > 0
        except KaldiPyError as error:
            assert "damaged.mdl" in str(error)
