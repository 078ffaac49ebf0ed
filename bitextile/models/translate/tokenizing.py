"""How each family of models tokenises text and marks its languages."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bitextile.errors import InputError
from bitextile.models.hub import MASK_PREDICT, settings_in
from bitextile.models.translate.pieces import END, Pieces
from bitextile.text.languages import Language, LanguagePair, canonical, language

# The language tags of M2M-100, NLLB, mBART and Marian. mBART's regions mean nothing.
_TAG = re.compile(r"__([a-z]{2,3})__|([a-z]{2,3})_[A-Z]{2}|([a-z]{3}_[A-Z][a-z]{3})|>>(\w+)<<")


@dataclass(frozen=True)
class Tokenizing:
    split: Callable[[Sequence[str]], list[list[str]]]
    """Tokenises sources, with the special tokens that the encoder expects."""
    join: Callable[[list[str]], str]
    prefix: tuple[str, ...] = ()
    """The tokens that each translation is made to start with."""


def tokenizing(name: str, folder: Path, langs: LanguagePair | None) -> Tokenizing:
    config = settings_in(folder / "config.json")
    family = _FAMILIES.get(config.get("model_type"), _untagged)
    return family(name, folder, langs)


def _marian(name: str, folder: Path, langs: LanguagePair | None) -> Tokenizing:
    pieces = Pieces.load(folder)
    tags, direction = list(filter(_TAG.fullmatch, pieces.openings)), _tags(pieces.langs)
    if pieces.languages and not (tags or all(direction)):
        raise InputError(
            f"{name} is only pre-trained. Make a translator from it with: train --init"
        )
    if pieces.languages and all(
        direction
    ):  # One of ours, which may have had a parent of many languages.
        tags, start = [], [pieces.names[n] for n in pieces.opening(direction[1] or "")]
    else:
        start = [_tag(name, tags, _required(name, langs)[1])] if tags else []
    fixed = [language(tag or "").base for tag in direction] if all(direction) and not tags else None
    if langs and fixed and fixed != [lang.base for lang in langs]:
        raise InputError(
            f"{name} translates {direction[0]} to {direction[1]}, and not {langs[0]} to {langs[1]}."
        )
    return Tokenizing(
        lambda texts: [
            [*start, *tokens, END] for tokens in pieces.source.encode(list(texts), out_type=str)
        ],
        pieces.joined,
    )


def _tagged(name: str, folder: Path, langs: LanguagePair | None) -> Tokenizing:
    tokenizer = _load_tokenizer(folder)
    known = [
        *getattr(tokenizer, "lang_token_to_id", ()),
        *tokenizer.get_added_vocab(),
        *getattr(tokenizer, "lang_code_to_id", ()),
    ]
    src, tgt = (_tag(name, known, lang) for lang in _required(name, langs))
    tokenizer.src_lang = src.strip("_")
    return _with_tokenizer(tokenizer, "", (tgt,))


def _t5(name: str, folder: Path, langs: LanguagePair | None) -> Tokenizing:
    src, tgt = _required(name, langs)
    tasks = settings_in(folder / "config.json").get("task_specific_params") or {}
    directions = [
        task.removeprefix("translation_") for task in tasks if task.startswith("translation_")
    ]
    tokenizer = _load_tokenizer(folder)
    if f"<2{tgt.base}>" in tokenizer.get_vocab():  # MADLAD-400's target tag.
        return _with_tokenizer(tokenizer, f"<2{tgt.base}> ")
    if directions and f"{src.base}_to_{tgt.base}" not in directions:
        known = ", ".join(directions).replace("_", " ")
        raise InputError(f"{name} does not translate {src} to {tgt}. It translates {known}.")
    return _with_tokenizer(tokenizer, f"translate {src.name} to {tgt.name}: ")


def _untagged(name: str, folder: Path, langs: LanguagePair | None) -> Tokenizing:
    return _with_tokenizer(_load_tokenizer(folder), "")


_FAMILIES = {
    "marian": _marian,
    MASK_PREDICT: _marian,
    "m2m_100": _tagged,
    "mbart": _tagged,
    "t5": _t5,
    "mt5": _t5,
}


def _load_tokenizer(folder: Path) -> Any:
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def _with_tokenizer(tokenizer: Any, instruction: str, prefix: tuple[str, ...] = ()) -> Tokenizing:
    def split(texts: Sequence[str]) -> list[list[str]]:
        encoded = tokenizer([instruction + text for text in texts], verbose=False)["input_ids"]
        return [tokenizer.convert_ids_to_tokens(ids) for ids in encoded]

    # An unknown token stays in the text, where a check can see that something is missing.
    hidden = set(tokenizer.all_special_tokens) - {tokenizer.unk_token}

    def join(tokens: list[str]) -> str:
        return tokenizer.convert_tokens_to_string([t for t in tokens if t not in hidden]).strip()

    return Tokenizing(split, join, prefix)


def _required(name: str, langs: LanguagePair | None) -> LanguagePair:
    if not langs:
        raise InputError(f"{name} must be told its languages. Name them, as in: --langs en de")
    return langs


def _tags(codes: Iterable[str | None]) -> list[str | None]:
    def tag(code: str | None) -> str | None:
        with suppress(InputError):
            return canonical(code or "")
        return None

    return list(map(tag, codes))


def _tag(name: str, tokens: Iterable[str], lang: Language) -> str:
    tagged = {
        token: match[match.lastindex or 0] for token in tokens if (match := _TAG.fullmatch(token))
    }
    for token, tag in zip(tagged, _tags(tagged.values()), strict=True):
        if tag == lang.tag:
            return token
    raise InputError(f"{name} has no tag for {lang}, so it does not know that language.")
