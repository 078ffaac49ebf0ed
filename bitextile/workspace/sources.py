"""The files that a configuration names, by their role and their languages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import (
    UNDETERMINED,
    Language,
    LanguagePair,
    canonical,
    distinct,
    language,
)
from bitextile.workspace.config import FILE, BitextSource, Config, HoldoutSource, Source
from bitextile.workspace.inputs import (
    Input,
    has_files,
    matches,
    without_misread,
    would_match,
)


@dataclass(frozen=True)
class Sources:
    root: Path
    config: Config

    @cached_property
    def languages(self) -> list[Language]:
        return distinct(self.config.languages, self.config.language)

    @cached_property
    def texts(self) -> dict[Language, list[Input]]:
        """The monolingual files of each language that has any.

        Files of no declared language belong to every one, and to UNDETERMINED for what is left.
        """
        files = self._inputs((s, self.listed([s.lang] if s.lang else [])) for s in self.config.text)
        texts = {
            lang: [file for file in files if file.langs in ((), (lang,))]
            for lang in (*self.languages, UNDETERMINED)
        }
        return {lang: inputs for lang, inputs in texts.items() if inputs}

    @cached_property
    def bitexts(self) -> dict[LanguagePair, list[Input]]:
        """The given files of each language pair that has any, in the order of `languages`."""
        bitexts: dict[LanguagePair, list[Input]] = {}
        for file in self._inputs((s, self.listed(s.langs)) for s in self.config.bitext):
            src, tgt = sorted(file.langs, key=self.languages.index)
            bitexts.setdefault((src, tgt), []).append(file)
        return bitexts

    @cached_property
    def roles(self) -> dict[Input, str]:
        """Every input, as `text`, `bitext` or `holdout`."""
        groups = {
            "text": self.texts.values(),
            "bitext": self.bitexts.values(),
            "holdout": [self._test_sets(self.config.holdout)],
        }
        return {file: role for role in groups for files in groups[role] for file in files}

    def test_sets(self, read: Iterable[str]) -> list[Input]:
        """The holdouts, and the user's own dev and test sets, whatever other sources are missing.

        One that has been `read` may have gone since, because its sentences are remembered.
        """
        sources: list[HoldoutSource | BitextSource] = [*self.config.holdout]
        sources += [source for source in self.config.bitext if source.split]
        return self._test_sets(s for s in sources if not self.has_gone(s, read))

    def has_gone(self, source: Source, read: Iterable[str]) -> bool:
        """Whether a source has no file now, though it had one among the names that were `read`."""
        had_one = any(would_match(source.path, name) for name in read)
        return had_one and not has_files(self.root, source.path)

    def expects(self, name: str) -> bool:
        """Whether a file of this name would be a source, if it were there."""
        sources = [*self.config.text, *self.config.bitext, *self.config.holdout]
        return any(would_match(source.path, name) for source in sources)

    def listed(self, codes: Sequence[str]) -> list[Language]:
        """The workspace's languages with these codes."""
        listed = {lang.tag: lang for lang in self.languages}
        for code in codes:
            if canonical(code) not in listed:
                raise InputError(
                    f"{self.root / FILE}: {code} is not among its `languages`. Add it there."
                )
        return [listed[lang.tag] for lang in distinct(codes)]

    def _test_sets(self, sources: Iterable[HoldoutSource | BitextSource]) -> list[Input]:
        def languages(source: HoldoutSource | BitextSource) -> list[Language]:
            codes = source.langs or [getattr(source, "lang", "")]
            return [language(code, self.config.language) for code in codes]

        return self._inputs((source, languages(source)) for source in sources)

    def _inputs(self, sources: Iterable[tuple[Source, list[Language]]]) -> list[Input]:
        """Sorted, so that the order of the sources changes nothing."""
        inputs = []
        for source, langs in sources:
            options = ReadOptions(**source.model_dump(include=set(ReadOptions.model_fields)))
            declared = source.model_dump(include={"domain", "licence", "split", "documents"})
            if isinstance(source, BitextSource):
                declared["trusted"] = (
                    bool(source.split) if source.trusted is None else source.trusted
                )
            inputs += [
                Input(self.root, names, tuple(langs), options, **declared)
                for names in matches(self.root, source.path)
            ]
        return sorted(without_misread(inputs), key=lambda file: (file.names, repr(file)))
