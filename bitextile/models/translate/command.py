"""Any program that reads a sentence on each line and writes its translation on one."""

import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bitextile.errors import InputError
from bitextile.models.translate.decoding import Decoding, Hypothesis
from bitextile.progress import Advance, unseen


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str]
    folder: Path | None = None

    def translate(
        self, texts: Sequence[str], decoding: Decoding, advance: Advance = unseen
    ) -> list[list[Hypothesis]]:
        name = shlex.join(self.arguments)
        if decoding.n_best > 1 or decoding.token_scores or decoding.sample:
            raise InputError(f"{name} is a command, which gives one translation and no scores.")
        given = "".join(f"{text}\n" for text in texts).encode()
        try:
            done = subprocess.run(
                self.arguments, input=given, stdout=subprocess.PIPE, cwd=self.folder, check=True
            )
            lines = done.stdout.decode("utf-8-sig").split("\n")
        except (OSError, IndexError, subprocess.CalledProcessError, UnicodeError) as error:
            raise InputError(f"The command {name} failed: {error}") from None
        lines = lines if lines[-1] else lines[:-1]
        if len(lines) != len(texts):
            raise InputError(
                f"The command {name} read {len(texts):,} lines and wrote {len(lines):,}.\n"
                "It must write one line for each, and its messages to standard error."
            )
        advance(len(texts))
        return [[Hypothesis(line.removesuffix("\r"))] for line in lines]

    def fits(self, texts: Sequence[str]) -> list[bool]:
        return [True] * len(texts)
