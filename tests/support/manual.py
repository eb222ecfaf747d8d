"""Runs the examples of a Markdown page in a copy of the demo."""

import doctest
import re
import shutil

from support import DEMO, ROOT

_NEXT = "--- next command ---"


def copy_of_demo(directory):
    shutil.copytree(DEMO, directory, dirs_exist_ok=True)
    (directory / "local").mkdir()
    (directory / "local/score.sh").symlink_to(ROOT / "scripts/score.sh")
    return directory


def console_examples(text):
    """Each command of the `console` blocks, with the output that is shown for it."""
    blocks = re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    command = r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)"
    return [found for block in blocks for found in re.findall(command, block, re.MULTILINE)]


def check_console_examples(shell, text):
    """One shell runs them in order. A command fails only if its output is shown as an error.

    Output that is shown must match, but for spacing, with `...` for anything.
    """
    examples = console_examples(text)
    assert examples
    script = "set +e +o pipefail; export LC_ALL=C.UTF-8 COLUMNS=100; exec 2>&1\n"
    script += "".join(f'{command}\necho "{_NEXT} $?"\n' for command, _ in examples)
    results = re.findall(f"(.*?){_NEXT} (\\d+)\n", shell.text(script), re.DOTALL)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for (command, shown), (output, status) in zip(examples, results, strict=True):
        happened = f"$ {command}\n{output[:3000]}"
        assert "Traceback" not in output, happened
        assert (status != "0") == bool(re.search(": error: |^ERROR", shown, re.M)), happened
        assert not shown or doctest.OutputChecker().check_output(shown, output, flags), happened


def check_python_examples(text, name):
    examples = doctest.DocTestParser().get_doctest(
        text.replace("\n```", "\n\n```"), {}, name, "", 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed
