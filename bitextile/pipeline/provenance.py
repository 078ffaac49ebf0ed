"""What a version was made from, for its manifest."""

from collections.abc import Iterator

from bitextile.models.encoder import LABSE
from bitextile.models.hub import locate
from bitextile.pipeline.scoring import readable
from bitextile.pipeline.vectors import Vectors
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.manifest import InputFile, Model
from bitextile.tasks.score import qe, quality
from bitextile.text.hashing import digest


def inputs(workspace: Workspace) -> Iterator[InputFile]:
    roles = {
        "text": workspace.texts.values(),
        "bitext": workspace.bitexts.values(),
        "holdout": [workspace.holdouts],
    }
    for role, groups in roles.items():
        for found in dict.fromkeys(found for group in groups for found in group):
            for name, sha256 in zip(found.names, found.digests, strict=True):
                langs = [lang.code for lang in found.langs]
                declared = {"domain": found.domain, "licence": found.licence}
                yield InputFile(role=role, path=name, langs=langs, sha256=sha256, **declared)


def models(workspace: Workspace) -> dict[str, Model]:
    scorer, options = workspace.tools.scorer, workspace.config.scoring

    def described(name: str, vectors: Vectors) -> Model:
        identity = vectors.identity
        return Model(name=name, revision=identity.revision, numeric_path=identity.numeric_path)

    revision = workspace.tools.rules.identifier.revision
    used = {"identifier": Model(name=workspace.config.identify.model, revision=revision)}
    for lang in workspace.embedded:
        model = described(workspace.config.encoder, workspace.tools.vectors(lang))
        if used.setdefault("encoder", model) != model:  # LASER has some for single languages.
            used[f"encoder for {lang}"] = model
    if any(map(readable, workspace.pairs)):
        used["scoring encoder"] = described(LABSE, scorer.vectors)
        revision = digest([quality.network(), scorer.calibration])
        used["quality"] = Model(name=options.calibration or "default", revision=revision)
        used["qe"] = Model(
            name="default", revision=digest(qe.head()), validated=qe.head().validated
        )
        if options.estimator and scorer.estimator:
            used["qe"] = Model(name=options.estimator, revision=locate(scorer.estimator).revision)
    return used
