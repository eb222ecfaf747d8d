"""Each step of normalisation gives no error where only the writing differs, and keeps the rest."""

import random

import pytest
from support import DEMO

from kaldi_py import KaldiPyError, wer
from kaldi_py.text.normalise.pieces import join_pieces
from kaldi_py.text.normalise.whisper import normaliser_for, plain_normaliser
from kaldi_py.text.rules import NORMALISERS

FULL = {"unit": "char", "nfkc": True, "ignore_punctuation": True}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "units"),
    [
        ("［駅の前に店ができた］", "駅の前に店ができた。", FULL, 9),
        ("[駅の前に店ができた]", "駅の前に店ができた。", FULL, 9),
        ("［はい］", "はい", FULL, 2),
        ("we paid seven million dollars", "we paid $7 million", {"numbers": "en"}, 5),
        ("two pounds fifty", "£2.50", {"numbers": "en"}, 3),
        ("five dollars and ten cents", "$5.10", {"numbers": "en"}, 5),
        ("nineteen o six", "1906", {"numbers": "en"}, 3),
        ("the nineteen eighties", "the 1980s", {"numbers": "en"}, 3),
        ("the sixties", "the 60's", {"numbers": "en"}, 2),
        ("july fifth", "july 5", {"numbers": "en"}, 2),
        ("july twenty first", "july 21", {"numbers": "en"}, 3),
        ("一万五", "15000", {"numbers": "zh", "unit": "char"}, 3),
        ("两千三", "2300", {"numbers": "zh", "unit": "char"}, 3),
        ("որտե՞ղ ես", "որտեղ ես", {"ignore_punctuation": True}, 2),
        ("وَلَدٌ صَغِيرٌ", "ولد صغير", {"ignore_marks": True}, 2),
        ("שָׁלוֹם", "שלום", {"ignore_marks": True}, 1),
        ("wo\u200brd \u200ejo\u200din", "word join", {"ignore_marks": True}, 2),
        ("我們在車站見面", "我们在车站见面", {"unit": "char", "simplified": True}, 7),
        ("乾隆 們", "乾 隆 们", {"unit": "char", "simplified": True}, 3),
        ("İki Ilık KAPI", "iki ılık kapı", {"ignore_case": True, "language": "tr"}, 3),
        ("打开 ▁MUSIC▁PLAYER", "打开 MUSIC PLAYER", {"join_pieces": True}, 3),
        ("hel@@ lo", "hello", {"join_pieces": True}, 1),
        ("всё ещё", "все еще", {"replace_letters": {"ё": "е"}}, 2),
        ("Straße Mäuse", "Straße Maeuse", {"replace_letters": {"ae": "ä", "a": "a"}}, 2),
        ("Mr. Gray won't, uh, pay $20.", "mister grey will not pay twenty dollars",
         {"normalise": "whisper-english"}, 6),
        ("Ça va (bien) ?", "ça va", {"normalise": "whisper-basic"}, 2),
    ],
)  # fmt: skip
def test_writing_is_overlooked_on_request(reference, hypothesis, options, units):
    assert wer(reference, hypothesis, unit=options.get("unit", "word")).counts.errors
    for pair in ((reference, hypothesis), (hypothesis, reference)):
        counts = wer(*pair, **options).counts
        assert (counts.errors, counts.words) == (0, units)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options"),
    [
        ("किताब", "कतब", {"ignore_marks": True}),
        ("วันนี้", "วนน", {"ignore_marks": True}),
        ("e\u0301", "e", {"ignore_marks": True}),
        ("KIR", "kir", {"language": "tr"}),
        ("the fifth king", "the 5 king", {"numbers": "en"}),
        ("一万五", "10005", {"numbers": "zh"}),
        ("cause", "because", {"normalise": "whisper-english"}),
    ],
)
def test_real_differences_stay(reference, hypothesis, options):
    assert wer(reference, hypothesis, **options).counts.errors


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ("▁HE LLO ▁WORLD", "HELLO WORLD"),
        ("▁ 5 0 ▁a", "50 a"),
        ("打 开 ▁PLAY ER 吧 好", "打 开 PLAYER 吧 好"),
        ("▁我 们 ▁今天", "我们 今天"),
        ("▁a <unk> b", "a <unk> b"),
        ("a@@ b@@ c d@@", "abc d"),
    ],
)
def test_pieces(pieces, words):
    assert join_pieces(pieces).split() == words.split()


def test_counting_spaces_gives_jiwers_rate():
    jiwer = pytest.importorskip("jiwer")
    references, hypotheses = ["the <unk> cat sat", "我 想 喝", "a"], ["thecat s at", "我想 喝", ""]
    result = wer(references, hypotheses, unit="char", count_spaces=True)
    assert result.rate == jiwer.cer(references, hypotheses)
    with pytest.raises(KaldiPyError, match="only with the unit char"):
        wer("a", "a", count_spaces=True)


TRICKY = """
one two twenty hundred thousand million first fifties oh o and And, a A half and-a-half-x
point double minus plus per cent percent dollars cents uh um, uh-huh uh's 's 'em he's he'd
HE'S been got gone, done won't on't y'all Mr. st s th nd 1 2 10 1,000 3.5 .5 5. $ $5 5% % %x £
... .. a.. … - -- , <unk> [noise] (a b) [ ] <x cause colour cat Cat. the é ΟΔΟΣ ½ ｏｎｅ
ón\u0301e rock-and point-and it’s ¿ \u0301 x'd's lord's, 1st \uf8ff
""".split()


@pytest.mark.parametrize("name", NORMALISERS)
def test_whisper_by_runs_equals_whisper_by_sentences(name):
    rng = random.Random(0)
    plain, fast = plain_normaliser(name), normaliser_for(name, TRICKY)
    for _ in range(4000):
        some = [*rng.sample(TRICKY, 5), "cat", "and"]
        sentence = " ".join(rng.choices(some, k=rng.randrange(9)))
        try:
            expected = plain(sentence).split()
        except ValueError, AssertionError, TypeError:
            continue
        assert fast(sentence).split() == expected, sentence


def test_whisper_english_gives_the_rate_of_the_leaderboards_script():
    jiwer = pytest.importorskip("jiwer")
    theirs = pytest.importorskip("transformers.models.whisper.english_normalizer")
    spellings = plain_normaliser("whisper-english").standardize_spellings.mapping
    normalise = theirs.EnglishTextNormalizer(spellings)
    lines = (DEMO / "data/dev/text").read_text().splitlines()
    references = [line.partition(" ")[2] for line in lines]
    rng = random.Random(0)
    words = [*" ".join(references).split(), *"cause because kinda gonna 20 uh, it's".split() * 50]
    hypotheses = [
        " ".join(rng.choice(words) if rng.random() < 0.2 else w.title() for w in line.split())
        for line in references
    ]
    expected = jiwer.wer(list(map(normalise, references)), list(map(normalise, hypotheses)))
    assert wer(references, hypotheses, normalise="whisper-english").rate == expected
