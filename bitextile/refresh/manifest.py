"""What a version was made from, for its manifest."""

from collections.abc import Iterable, Mapping, Sequence

from bitextile.engine.scores import readable
from bitextile.engine.vectors import Vectors
from bitextile.models import estimator
from bitextile.models.encoder import LABSE
from bitextile.refresh.road import Checks
from bitextile.schemas.manifest import InputFile, Model
from bitextile.tasks.score import qe, quality
from bitextile.text.hashing import digest
from bitextile.text.languages import Language, pair_name
from bitextile.workspace.inputs import Input
from bitextile.workspace.models import Models


def input_files(roles: Mapping[Input, str]) -> list[InputFile]:
    return [
        InputFile(
            role=role,
            path=name,
            langs=[lang.code for lang in file.langs],
            sha256=sha256,
            domain=file.domain,
            licence=file.licence,
            split=file.split,
        )
        for file, role in roles.items()
        for name, sha256 in zip(file.names, file.digests, strict=True)
    ]


def used_models(
    models: Models, embedded: Sequence[Language], checks: Iterable[Checks]
) -> dict[str, Model]:
    """Each model that a refresh used, by what it was used for."""
    settings, options = models.settings, models.settings.scoring
    revision = models.rules.identifier.revision
    used = {"identifier": Model(name=settings.identify.model, revision=revision)}
    for lang in embedded:
        model = _encoder(settings.encoder, models.vectors(lang))
        if used.setdefault("encoder", model) != model:  # LASER has some for single languages.
            used[f"encoder for {lang}"] = model
    if scorers := [c.scorer for c in checks if c.scorer and readable(c.langs)]:
        used["scoring encoder"] = _encoder(LABSE, models.labse)
        used["quality"] = Model(
            name=", ".join(options.calibrations.values()) or "default",
            revision=digest([quality.network(), models.calibrations.by_name or None]),
        )
        for scorer in scorers:
            if scorer.calibration:
                name = models.calibrations.name_of(scorer.langs)
                used[f"quality for {pair_name(scorer.langs)}"] = Model(
                    name="verdicts" if name is None else options.calibrations[name],
                    revision=digest({"weights": scorer.calibration.weights}),
                )
        head = qe.head()
        used["qe"] = Model(name="default", revision=digest(head), validated=head.validated)
    for direction, name in options.estimators.items():
        revision = estimator.revision(models.estimators[direction])
        used[f"qe for {direction}" if direction else "qe"] = Model(name=name, revision=revision)
    return used


def _encoder(name: str, vectors: Vectors) -> Model:
    identity = vectors.identity
    return Model(name=name, revision=identity.revision, numeric_path=identity.numeric_path)
