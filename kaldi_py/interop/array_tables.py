"""Tables of vectors and matrices. kaldiio formats the values; specifiers and files are ours."""

from __future__ import annotations

import io

from kaldi_py.extras import import_extra
from kaldi_py.native.sink import Sink
from kaldi_py.table.writer import TableWriter


def array_writer(wspecifier: str) -> TableWriter:
    kaldiio = import_extra("kaldiio", "kaldiio", "saving vectors and matrices")

    def write_array(sink: Sink, array: object, binary: bool) -> None:
        entry = io.BytesIO()
        kaldiio.save_ark(entry, {"key": array}, text=not binary)
        sink.write(entry.getvalue().removeprefix(b"key "))

    return TableWriter(wspecifier, write_array)
