"""What a version was made from, for its manifest."""

from collections.abc import Iterator
from pathlib import Path

from bitextile.engine.scores import readable
from bitextile.engine.vectors import Vectors
from bitextile.models import encoder, estimator
from bitextile.models.encoder import LABSE
from bitextile.refresh import human
from bitextile.schemas.manifest import InputFile, Model
from bitextile.tasks.score import qe, quality
from bitextile.text.hashing import checksum, digest
from bitextile.text.languages import pair_name
from bitextile.workspace.workspace import Workspace


def inputs(workspace: Workspace) -> Iterator[InputFile]:
    for found, role in workspace.inputs.items():
        for name, sha256 in zip(found.names, found.digests, strict=True):
            langs = [lang.code for lang in found.langs]
            declared = {"domain": found.domain, "licence": found.licence, "split": found.split}
            yield InputFile(role=role, path=name, langs=langs, sha256=sha256, **declared)


def fingerprint(workspace: Workspace) -> str:
    """Stands for all that a refresh depends on. It is found without torch."""
    models, scorer = workspace.models, workspace.models.scorer
    encoders = {models.vectors(lang).model for lang in workspace.embedded}
    encoders |= {scorer.vectors.model for langs in workspace.pairs if readable(langs)}
    package = Path(__file__).parents[1]
    return digest(
        [
            checksum(
                *sorted(f for kind in ("py", "toml", "json") for f in package.rglob(f"*.{kind}"))
            ),
            workspace.config.model_dump(mode="json", exclude={"schedule"}),
            list(inputs(workspace)),
            [models.rules.key(langs) for langs in workspace.pairs],
            sorted(map(encoder.revision, encoders)),
            [checksum(file) for file in workspace.synthetic.values()],
            list(workspace.annotated.values()),
            scorer.calibrations,
            list(map(estimator.revision, scorer.estimators.values())),
        ]
    )


def used_models(workspace: Workspace) -> dict[str, Model]:
    scorer, options = workspace.models.scorer, workspace.config.scoring

    def described(name: str, vectors: Vectors) -> Model:
        identity = vectors.identity
        return Model(name=name, revision=identity.revision, numeric_path=identity.numeric_path)

    revision = workspace.models.rules.identifier.revision
    used = {"identifier": Model(name=workspace.config.identify.model, revision=revision)}
    for lang in workspace.embedded:
        model = described(workspace.config.encoder, workspace.models.vectors(lang))
        if used.setdefault("encoder", model) != model:  # LASER has some for single languages.
            used[f"encoder for {lang}"] = model
    if any(map(readable, workspace.pairs)):
        used["scoring encoder"] = described(LABSE, scorer.vectors)
        used["quality"] = Model(
            name=", ".join(options.calibrations.values()) or "default",
            revision=digest([quality.network(), scorer.calibrations or None]),
        )
        for langs in filter(readable, workspace.pairs):
            if calibration := human.scorer(workspace, langs).calibration(langs):
                named = scorer.calibration_name(langs)
                used[f"quality for {pair_name(langs)}"] = Model(
                    name="verdicts" if named is None else options.calibrations[named],
                    revision=digest({"weights": calibration.weights}),
                )
        used["qe"] = Model(
            name="default", revision=digest(qe.head()), validated=qe.head().validated
        )
    for way, name in options.estimators.items():
        revision = estimator.revision(scorer.estimators[way])
        used[f"qe for {way}" if way else "qe"] = Model(name=name, revision=revision)
    return used
