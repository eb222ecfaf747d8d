"""A locale with a decimal comma and Latin-1 text, built for the tests."""

import functools
import shutil
import subprocess
import tempfile

import pytest

GERMAN = "de_DE.ISO-8859-1"
_FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def german_locale():
    """The LOCPATH under which GERMAN exists."""
    command = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", f"{_FOLDER.name}/{GERMAN}"]
    if not shutil.which("localedef") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs localedef and its sources (Debian's locales)")
    return _FOLDER.name
