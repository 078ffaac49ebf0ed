import json
import shutil
import subprocess
import sys

import pytest
from support import assert_the_examples_graph, configure, history, write

import bitextile


def test_two_ray_workers_publish_the_same_corpus_as_one_process(example):
    alone = json.loads((example / "corpus/v0001/manifest.json").read_text())
    for folder in (example / "corpus", *(example / "cache").glob("*/")):
        if folder.name != "scores":
            shutil.rmtree(folder)
    file = example / "bitextile.toml"
    file.write_text(f'runner = "ray"\n{file.read_text()}')
    command = [sys.executable, "-m", "bitextile", "refresh", "-C", example]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (
        json.loads((example / "corpus/v0001/manifest.json").read_text())["checksums"]
        == alone["checksums"]
    )
    (run,) = history(example)
    assert_the_examples_graph(run)


def test_a_worker_that_dies_fails_the_run(lasting_server, example):
    write(example / "dies.py", "import os", "def dies(src, tgt, options): os._exit(1)")
    file = example / "bitextile.toml"
    file.write_text(f'runner = "ray"\n{file.read_text()}')
    configure(example, "[rules]", 'custom = ["dies.py:dies"]')
    with pytest.raises(Exception, match="worker"):
        bitextile.refresh(example)
    assert [manifest.version for manifest in bitextile.versions(example)] == ["v0001"]
