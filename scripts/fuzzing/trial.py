"""One damaged input, and the commands that read it. Its number decides both."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from fuzzing.damage import damage
from fuzzing.odd_lattices import odd_archive
from fuzzing.targets import ODD, all_targets
from kaldi_py.cli import catalog
from kaldi_py.cli.command import run_command
from kaldi_py.cli.sctk.stand_in import run_stand_in
from kaldi_py.cli.tool import run_tool

_COMMANDS_PER_INPUT = 4
_CHOICES = [(file, target) for target in all_targets() for file in target.files.split()]
_SHARES = [target.share for _, target in _CHOICES]


def run(command: str) -> int:
    """In this process, with no shell."""
    name, *arguments = command.split()
    if name in catalog.SCTK_PROGRAMS:
        return run_stand_in(name, arguments)
    if catalog.has("tools", name):
        return run_tool(name, catalog.load("tools", name), arguments, name)
    return run_command(name, catalog.load("commands", name), arguments)


def lines(commands: str) -> list[str]:
    return list(filter(None, commands.splitlines()))


class Trial:
    """The samples must be in the working directory."""

    def __init__(self, number: int) -> None:
        rng = Random(number)
        file, target = rng.choices(_CHOICES, _SHARES)[0]
        self.path = Path(file)
        self.sample = b"" if file == ODD else self.path.read_bytes()
        self.content = odd_archive(rng) if file == ODD else damage(rng, self.sample)
        known = lines(target.commands.replace("FILE", file))
        self.commands = [
            re.sub(r"\{(.*?)\}", lambda choice: rng.choice(choice[1].split("|")), command)
            for command in rng.sample(known, min(len(known), _COMMANDS_PER_INPUT))
        ]

    @contextmanager
    def in_place(self) -> Iterator[None]:
        self.path.write_bytes(self.content)
        try:
            yield
        finally:
            self.path.write_bytes(self.sample)
