"""Only a true copy of LaBSE scores."""

import json
import shutil
import subprocess
import sys

import pytest
from safetensors.numpy import load_file, save_file

from bitextile.api.job import job
from bitextile.models import hub, labse
from bitextile.models.encoder import LABSE
from bitextile.text.languages import language


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A copy of LaBSE, whose largest file is a link."""
    original = hub.locate(LABSE).folder
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    copy = shutil.copytree(
        original,
        tmp_path / "copy",
        ignore=lambda at, _: ["model.safetensors"] * (at == str(original)),
    )
    (copy / "model.safetensors").symlink_to(original / "model.safetensors")
    yield copy
    shutil.rmtree(copy)


def models(folder):
    """The one that mines, and the one that scores."""
    with job({"encoder": str(folder)}) as opened:
        return opened.models.vectors(language("en")).model, opened.models.labse.model


@pytest.mark.slow
def test_a_copy_scores_though_saved_again_and_is_compared_once(folder, monkeypatch):
    dense = folder / "2_Dense/model.safetensors"
    save_file(load_file(dense), dense, {"saved": "again"})
    code = f"from bitextile.models.encoder import is_labse as f; import sys; print(f({str(folder)!r}), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False\n"
    monkeypatch.setattr(labse, "_TRANSFORMER", "never compared again")
    assert models(folder) == (str(folder), str(folder))


def dense_head(folder):
    tensors = load_file(file := folder / "2_Dense/model.safetensors")
    save_file(tensors | {"linear.bias": tensors["linear.bias"] + 0.001}, file)


def last_layer(folder):
    original = (file := folder / "model.safetensors").resolve()
    file.unlink()
    with shutil.copyfile(original, file).open("rb+") as opened:
        size = int.from_bytes(opened.read(8), "little")
        start = json.loads(opened.read(size))["encoder.layer.11.output.dense.weight"][
            "data_offsets"
        ][0]
        opened.seek(8 + size + start + 4000)
        opened.write(bytes(4))


def pooling(folder):
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}')


@pytest.mark.slow
@pytest.mark.parametrize("change", [dense_head, last_layer, pooling])
def test_a_fine_tuned_copy_mines_and_labse_scores(folder, change):
    change(folder)
    assert models(folder) == (str(folder), LABSE)
