"""The user's calibration files, and which language pair each is for."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from bitextile.errors import InputError
from bitextile.tasks.score.quality import Calibration
from bitextile.text.languages import LanguagePair, named_pair, pair_name


class Calibrations:
    def __init__(self, files: Mapping[str, Path], *, single_pair: bool) -> None:
        """`files` are by language pair. One that is named for none is under the empty name.

        With `single_pair`, as for a command on files, that one must fit the pair that is asked for.
        """
        self.files, self.single_pair = files, single_pair
        self.by_name = {name: _read(file) for name, file in files.items()}

    def of(self, langs: LanguagePair) -> Calibration | None:
        """A language pair's calibration, in either direction."""
        name = self.name_of(langs)
        return None if name is None else self.by_name[name]

    def name_of(self, langs: LanguagePair) -> str | None:
        for name, calibration in self.by_name.items():
            if named_pair(name, [langs, langs[::-1]]) or (self.single_pair and not name):
                self._require_fit(name, [langs])
                return name
            if not name and calibration.is_for(langs):
                return name
        return None

    def check(self, pairs: Sequence[LanguagePair]) -> None:
        """Raise unless each file is for exactly one of a workspace's language pairs."""
        for name in self.files if pairs else ():
            named = [pair for pair in pairs if not name or named_pair(name, [pair, pair[::-1]])]
            if not named:
                raise InputError(
                    f"scoring.calibration.{name} is none of the workspace's language pairs.\n"
                    f"Name one of: {', '.join(map(pair_name, pairs))}."
                )
            self._require_fit(name, named)

    def _require_fit(self, name: str, pairs: Sequence[LanguagePair]) -> None:
        calibration, file = self.by_name[name], self.files[name]
        fitting = [langs for langs in pairs if calibration.is_for(langs)]
        if not fitting:
            raise InputError(
                f"{file} was fitted to {'-'.join(calibration.langs or ())}, and says nothing of "
                f"{' or '.join(map(pair_name, pairs))}.\n"
                "Leave it out, or make one for these languages with: bitextile calibrate"
            )
        if len(fitting) > 1:
            raise InputError(
                f"{file} does not record which language pair it was fitted to.\nUnder [scoring], "
                f'name it for its own, as in: calibration = {{ {pair_name(pairs[0])} = "FILE" }}'
            )


def _read(file: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(file.read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"{file} is no calibration. Make one with: bitextile calibrate") from None
