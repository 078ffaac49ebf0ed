"""The training recipes on Multi30k, English to German, and Bilingual Expert on MLQE-PE.

Models and their times are kept in a folder, so that the parts can run apart or side by side.
"""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import torch

import bitextile
from benchmarks.data import arguments, job_on, multi30k, table
from bitextile.models import translate as translators
from bitextile.models.translate import Decoding
from bitextile.models.translate.network import Network
from bitextile.models.translate.pieces import END, Pieces
from bitextile.training.objectives.reward import Reward

LANGS = ("en", "de")
PRETRAINING_EPOCHS = 6
REWARD_STEPS = 150
SINGLY = 200


@dataclass
class Bench:
    data: Path
    folder: Path
    split: str
    order: list[int]

    def pairs(self, split):
        sides = (multi30k(self.data, split, code) for code in LANGS)
        return pl.DataFrame(dict(zip(("src", "tgt"), sides, strict=True)))

    def timed(self, name, make):
        model, record = self.folder / name, self.folder / f"{name}.seconds"
        if not model.exists():
            started = time.monotonic()
            make(model)
            record.write_text(str(time.monotonic() - started))
        print(f"{name}: trained in {float(record.read_text()):.0f} s", flush=True)
        return model

    def trained(self, name, count, **recipe):
        pairs, dev = self.pairs("train")[self.order[:count]], self.pairs("dev").head(500)
        return self.timed(
            name, lambda to: bitextile.train(pairs, LANGS, dev=dev, output=to, **recipe)
        )

    def scored(self, label, model, baseline=None, **decoding):
        test = self.pairs(self.split)
        found = bitextile.translate(model, test["src"], **decoding)["text"]
        bleu = bitextile.evaluate(found, test["tgt"], "de", baseline=baseline)["BLEU"]
        length = found.str.len_chars().sum() / test["tgt"].str.len_chars().sum()
        print(f"{label}: BLEU {bleu.score:.2f}, p {bleu.p}, length {length:.2f}", flush=True)
        return found


def mask_predict(bench):
    teacher = bench.trained("baseline", 10_000)
    bench.scored("baseline", teacher)
    student = bench.trained(
        "mask-predict", 10_000, objective="mask-predict", init=teacher, teacher=teacher
    )
    for iterations in (1, 4, 10):
        bench.scored(f"{iterations} iterations", student, iterations=iterations)


def speed(bench):
    """PyTorch runs both models. CTranslate2, which `translate` uses for Marian, is beside them."""
    teacher, texts = bench.folder / "baseline", bench.pairs(bench.split)["src"].to_list()
    network, pieces = Network.load(teacher), Pieces.load(teacher)
    marian = network.as_marian(pieces.ids[END])
    filler, runtime = (translators.load(str(m)) for m in (bench.folder / "mask-predict", teacher))

    def generate(own, beams):
        own = sorted(own, key=len)
        for start in range(0, len(own), 32):
            src = network.padded(pieces.encode(own[start : start + 32], 0))
            with torch.inference_mode():
                marian.generate(
                    src, attention_mask=src != pieces.pad, num_beams=beams, max_length=100
                )

    ways = {
        **{f"PyTorch, beam {n}": lambda own, n=n: generate(own, n) for n in (4, 1)},
        **{
            f"Mask-Predict, {n}": lambda own, n=n: filler.translate(own, Decoding(iterations=n))
            for n in (1, 4, 10)
        },
        "CTranslate2, beam 4": lambda own: runtime.translate(own, Decoding()),
    }
    for name, way in ways.items():
        way(texts[:2])
        rates = []
        for parts in ([[text] for text in texts[:SINGLY]], [texts]):
            started = time.perf_counter()
            for part in parts:
                way(part)
            rates.append(sum(map(len, parts)) / (time.perf_counter() - started))
        print(f"{name}: {rates[0]:.0f} sentences a second singly, {rates[1]:.0f} in batches")


def reward(bench):
    parent = bench.trained("baseline", 10_000)
    same = {"init": parent, "steps": REWARD_STEPS, "patience": REWARD_STEPS}
    gentle = {name: Reward.PRESET[name] for name in ("rate", "batch_tokens")}
    further = bench.scored("further", bench.trained("further", 10_000, **same, **gentle))
    model = bench.trained("qe-reward", 10_000, objective="qe-reward", **same)
    found = {"further": further, "qe-reward": bench.scored("qe-reward", model, further)}
    for name, own in found.items():
        scores = bitextile.score(bench.pairs(bench.split).with_columns(tgt=own), LANGS)
        print(f"{name}: mean qe {scores['qe'].mean():.3f}")


def pretraining(bench, objective):
    """On the 2,000 pairs, and on 13,500 other captions in each language, of which none is a pair."""
    rest = bench.pairs("train")[bench.order[2_000:]]
    text = {"en": rest["src"][:13_500], "de": rest["tgt"][13_500:]}
    none = bench.scored("none", bench.trained("few", 2_000))
    own = {"objective": objective, "text": text, "epochs": PRETRAINING_EPOCHS, "average": 2}
    parent = bench.trained(objective, 2_000, **own)
    bench.scored(objective, bench.trained(f"{objective}-tuned", 2_000, init=parent), none)


def expert(bench):
    """5,000 post-edits and ParaCrawl's good pairs are the bitext. The other 2,000 give the HTER."""
    langs = ("ro", "en")
    train, dev = (
        table(bench.data / "mlqe" / f"ro-en.{part}.hter.tsv", (*langs, "en")).with_columns(
            rating=1 - pl.col("hter").cast(pl.Float64).clip(0, 1)
        )
        for part in ("train", "dev")
    )
    web = table(bench.data / "paracrawl" / "en-ro.tsv", langs[::-1]).filter(label="V")
    bitext = pl.concat(
        [train[2_000:].select("src", tgt="post_edit"), web.select(src="tgt", tgt="src")]
    )
    rated, recipe = (
        train[:2_000]["src", "tgt", "rating"],
        {"architecture": "expert", "bitext": bitext},
    )
    model = bench.timed("expert", lambda to: bitextile.train_qe(rated, langs, output=to, **recipe))
    for name in (str(model), None):
        with job_on(None, scoring={"estimator": name}) as job:
            started = time.monotonic()
            found = job.models.scorer(job.pair(langs)).estimates(dev)
            pearson = pl.select(pl.corr(found, dev["rating"])).item()
            print(
                f"{name or 'default'}: Pearson {pearson:.3f} in {time.monotonic() - started:.0f} s"
            )


PARTS = {
    "mask-predict": mask_predict,
    "speed": speed,
    "qe-reward": reward,
    "mbart": lambda bench: pretraining(bench, "mbart"),
    "cemat": lambda bench: pretraining(bench, "cemat"),
    "expert": expert,
}


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where the models are kept")
    parser.add_argument("parts", nargs="*", help=f"by default all of: {', '.join(PARTS)}")
    parser.add_argument("--split", default="test", help="or dev, while choosing settings")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    order = random.Random(options.seed).sample(range(29_000), 29_000)
    for part in options.parts or PARTS:
        PARTS[part](Bench(options.data, options.folder, options.split, order))


if __name__ == "__main__":
    main()
