from kaldi_py.lang.symbols import SymbolTable


def test_two_ids_may_have_one_spelling():
    table = SymbolTable(b"<eps> 0\nA 1\nB 2\nA 3\nA 2000000000\nB 2\n", "words.txt")
    assert table.numbers() == [0, 1, 2, 3, 2000000000]
    assert [table.symbol(number) for number in table.numbers()] == ["<eps>", "A", "B", "A", "A"]
    assert table.ids() == {"<eps>": 0, "A": 2000000000, "B": 2}
    assert table.aliases() == {1: 2000000000, 3: 2000000000}
