"""bitextile.toml: the sources, and the options of every task."""

import difflib
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.models.encoder import LABSE
from bitextile.models.identify import IdentifyOptions
from bitextile.options import Options
from bitextile.tasks.mine.decide import MiningOptions
from bitextile.tasks.mine.plan import PlanOptions
from bitextile.tasks.rules import RuleOptions
from bitextile.tasks.score.decide import ScoringOptions
from bitextile.tasks.search import SearchOptions
from bitextile.tasks.split.sampling import SplitOptions
from bitextile.text.languages import Traits
from bitextile.workspace.backtranslation_options import BacktranslationOptions
from bitextile.workspace.select_options import SelectOptions

FILE = "bitextile.toml"

Model = TypeVar("Model", bound=BaseModel)


class Source(ReadOptions):
    path: str | tuple[str, str]
    """A file of pairs, or a list of two line-aligned files. Each may be a glob."""
    domain: str | None = None
    """Copied to each pair. Dev and test are drawn within each domain."""
    licence: str | None = None
    """Copied to each pair."""


class TextSource(Source):
    path: str
    """A file or a glob. A line is a sentence or a paragraph."""
    lang: str | None = None
    """Without it, each line goes to the language that it is identified as."""
    documents: Literal["files", "rows"] | None = None
    """What is a document, whose translation is then aligned with it in order."""


class BitextSource(Source):
    langs: tuple[str, str]
    """The languages of its two sides."""
    split: Literal["dev", "test"] | None = None
    """Makes it your own dev or test set."""
    trusted: bool | None = None
    """Never doubt that its sides translate each other. True by default only with `split`."""
    documents: Literal["files"] | None = None
    """Whether each file is a document in order, which fills `document` and `position`."""


class HoldoutSource(Source):
    path: str
    """A file or a glob, whose sentences must never reach training."""
    lang: str | None = None
    """The language of a text."""
    langs: tuple[str, str] | None = None
    """Or those of a file of pairs."""

    @model_validator(mode="after")
    def _has_languages(self) -> Self:
        if (self.lang is None) == (self.langs is None):
            raise ValueError("give either `lang`, for a text, or `langs`, for a file of pairs")
        return self


class Settings(Options):
    """The options that commands on files share with a workspace."""

    encoder: str = LABSE
    """The model that mines: a hub name, a folder, or `laser`."""
    mining: MiningOptions = MiningOptions()
    search: SearchOptions = SearchOptions()
    rules: RuleOptions = RuleOptions()
    scoring: ScoringOptions = ScoringOptions()
    identify: IdentifyOptions = IdentifyOptions()
    language: dict[str, Traits] = {}


class RayOptions(Options):
    address: str | None = None
    """A cluster's address. Without one, Ray starts on this machine."""
    cpus: int = Field(1, ge=1)
    """The cores that each task takes."""
    gpus: float = Field(0, ge=0)
    """The GPUs that each task takes."""


class GateOptions(Options):
    max_shrink: float = Field(0.2, ge=0, le=1)
    """The share of its real pairs that the corpus, or one language pair, may lose in a run."""
    missing_files: bool = True
    """Whether a file that has vanished or emptied stops a run."""


class Schedule(Options):
    """When `serve` starts each flow, as a cron expression."""

    refresh: str | None = None
    """A cron expression, such as `0 2 * * *`."""
    select: str | None = None
    """The same."""
    backtranslate: str | None = None
    """The same."""
    timezone: str = "UTC"
    """Such as Asia/Shanghai."""

    @field_validator("refresh", "select", "backtranslate")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        try:
            if len(cron.split()) != 5:
                raise CronSimError("It needs five fields")
            if re.search(r"(?i)LW|\dL", cron):
                raise CronSimError("Prefect cannot schedule by the last weekday of a month")
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            raise ValueError(f'{error}. Every night at two is "0 2 * * *"') from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name} is not a time zone, such as Asia/Shanghai") from None


class Config(Settings):
    languages: tuple[str, ...] = Field(min_length=2)
    """BCP 47 codes. A language pair is named in this order."""
    text: tuple[TextSource, ...] = ()
    bitext: tuple[BitextSource, ...] = ()
    holdout: tuple[HoldoutSource, ...] = ()
    runner: Literal["local", "ray"] = "local"
    """Where the steps of a flow run."""
    ray: RayOptions = RayOptions()
    plan: PlanOptions = PlanOptions()
    splits: SplitOptions = SplitOptions()
    select: SelectOptions = SelectOptions()
    backtranslate: BacktranslationOptions = BacktranslationOptions()
    gates: GateOptions = GateOptions()
    schedule: Schedule = Schedule()

    def of_corpus(self) -> dict[str, Any]:
        """The options that a manifest records."""
        # A version is shared, and the loops' options may hold names, addresses and commands.
        private = {"text", "bitext", "holdout", "schedule", "select", "backtranslate"}
        options = self.model_dump(mode="json", exclude=private)
        rows = self.language.items()
        return options | {
            "language": {k: v.model_dump(mode="json", exclude_unset=True) for k, v in rows}
        }


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}") from None


def shared_options(file: Path) -> dict[str, Any]:
    """The options in a TOML file, without those that only a workspace has."""
    of_workspaces = Config.model_fields.keys() - Settings.model_fields
    return {name: value for name, value in read_toml(file).items() if name not in of_workspaces}


def validated(model: type[Model], values: dict[str, Any], where: object) -> Model:
    """Validate `values` as a `model`, or raise an InputError that names each wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        schema = model.model_json_schema()
        tables = [schema, *schema.get("$defs", {}).values()]
        keys = {key for table in tables for key in table.get("properties", ())}
        problems = [f"{where}: {_problem(dict(problem), keys)}" for problem in error.errors()]
        raise InputError("\n".join(problems)) from None


def _problem(problem: dict[str, Any], keys: set[str]) -> str:
    path = [part for part in problem["loc"] if isinstance(part, int) or "[" not in part]
    place = "".join(f" number {p + 1}, " if isinstance(p, int) else f".{p}" for p in path)
    place = place.replace(" .", " ").removeprefix(".").removesuffix(", ")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(path[-1]), keys - {path[-1]}, 1)
        return f"{place} is not an option. " + (
            f"Did you mean {close[0]}?" if close else "Remove it."
        )
    if problem["type"] == "missing":
        return f"{place} is missing. Add it."
    return f"{f'{place}: ' * bool(place)}{problem['msg'].removeprefix('Value error, ')}."
