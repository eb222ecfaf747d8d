"""Whatever the quick parser takes, argparse reads the same way."""

import random

import pytest

from kaldi_py.cli import catalog
from kaldi_py.cli.full_parser import parse_fully
from kaldi_py.cli.quick_parser import NeedsArgparse, QuickParser

VALUES = ["3", "3", "0.5", "true", "false", "char", "json", "a=b", "x y", "", "-", "-1", "--"]


def quick_parser(name):
    try:
        catalog.load("commands", name).add_arguments(parser := QuickParser())
    except NeedsArgparse:
        return None
    return parser


@pytest.mark.parametrize("name", [*filter(quick_parser, catalog.names("commands"))])
def test_both_parsers_agree(name):
    parser, chance, taken = quick_parser(name), random.Random(1), 0
    for _ in range(400):
        parts = [[chance.choice(["score.sh", *VALUES])] for _ in range(chance.randint(0, 5))]
        for option in chance.choices([*parser._options, "--bad"], k=chance.randint(0, 2)):
            value = chance.choice(VALUES)
            parts.append(chance.choice([[option], [option, value], [f"{option}={value}"]]))
        chance.shuffle(parts)
        words = sum(parts, [])
        try:
            quickly = parser.parse(words)
        except NeedsArgparse:
            continue
        taken += 1
        assert vars(quickly) == vars(parse_fully(name, catalog.load("commands", name), words))
    assert taken or name != "score"


def test_scoring_imports_no_regular_expressions(ours):
    script = "$ROOT/scripts/score.sh $DEMO/data/dev $GRAPH decode 2>&1"
    imported = ours.text(f"cp -r $DECODE decode; PYTHONPROFILEIMPORTTIME=1 {script}").split()
    assert "%WER" in imported and "kaldi_py.scoring.sweep" in imported
    assert not {"argparse", "json", "re"} & set(imported)
