"""Fit the shipped `quality` network.

It learns from ParaCrawl's human judgements (release 3, CC BY-SA), and from NTREX (Federmann et al.
2022, CC BY-SA 4.0) with made-up faults. The benchmark's languages and articles are left out.
"""

import random
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import torch

from benchmarks.data import PARACRAWL_FIT, arguments, cleaned_ntrex, halves, job_on, paracrawl
from bitextile.tasks.score import quality
from bitextile.tasks.score.features import FEATURES, MIRRORED
from bitextile.text.languages import language

CORE = ("zh", "bo", "ug", "mn", "ko", "en")
# These are seen on fewer lines, so that no script is strange to the network.
OTHERS = ("ar", "de", "hi", "ja", "kk", "km", "my", "si", "sw", "th", "tk", "yue")
HIDDEN, STEPS, DECAY = 24, 1500, 6e-4
NAME = re.compile(r"(?<=[a-zа-я,] )[A-ZА-Я][a-zа-я]{3,}")


def faulty(texts, lines, lang, draw):
    """Some lines with a fault each: cut short, with a clause too many, or with another name."""
    names = sorted({name for line in lines for name in NAME.findall(texts[line])})
    for turn, line in enumerate(draw.sample(lines, min(180, len(lines) // 2))):
        text, other = texts[line], texts[draw.choice(lines)]
        # A clause brings its own full stop, so that a missing one is not what gives a fault away.
        stop = text[-1] if draw.random() < 0.5 else ""
        if turn % 3 == 0:
            yield line, text[: round(len(text) * draw.uniform(0.3, 0.55))].strip() + stop
        elif turn % 3 == 1:
            clause = other[-max(round(len(text) * draw.uniform(0.7, 1.2)), 1) :].strip()
            yield line, f"{text} {clause}" if len(clause) > len(text) / 2 else texts[line - 1]
        elif lang.code in ("en", "mn", "de") and (name := NAME.search(text)):
            yield line, text.replace(name[0], draw.choice([n for n in names if n != name[0]]))


def lookalikes(vectors, x, y, english):
    """Every other sentence of `x` with the nearest of `y` that says something else."""
    a, b, meanings = (vectors.unit(pl.Series(texts)) for texts in (x, y, english))
    nearest = np.where(meanings @ meanings.T < 0.7, a @ b.T, -1).argmax(1)
    return [(x[n], y[nearest[n]], False) for n in range(0, len(x), 2)]


def news(data, draw, vectors):
    """For each language pair, right pairs, neighbouring sentences, lookalikes and made-up faults."""
    half = halves(data)[0]
    lines = [line for line in half if line - 1 in half]
    texts = {code: cleaned_ntrex(data, code) for code in (*CORE, *OTHERS)}
    used = {
        code: lines if code in CORE else lines[5 * n : 5 * n + 900 : 15]
        for n, code in enumerate(texts)
    }
    faults = {c: list(faulty(texts[c], used[c], language(c), draw)) for c in texts}
    for a, b in [*combinations(CORE, 2), *((a, b) for a in ("zh", "en") for b in OTHERS)]:
        x, y = texts[a], texts[b]
        rows = [(x[n], y[n], True) for n in used[b]]
        rows += [(x[n - 1], y[n], False) for n in used[b] if x[n - 1] != x[n]]
        rows += lookalikes(vectors, *([own[n] for n in used[b]] for own in (x, y, texts["en"])))
        rows += [(x[n], text, False) for n, text in faults[b]]
        rows += [(text, y[n], False) for n, text in faults[a] if b in CORE]
        yield (a, b), pl.DataFrame(rows, ["src", "tgt", "good"], orient="row")


def fit(rows):
    sides = np.stack([rows.select(names).to_numpy() for names in (FEATURES, MIRRORED)])
    mean, scale = sides.mean((0, 1)), sides.std((0, 1))
    x = torch.tensor((sides - mean) / scale).clamp(-5, 5)
    y, weights = (torch.tensor(rows[name].to_numpy(), dtype=x.dtype) for name in ("good", "weight"))
    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(len(FEATURES), HIDDEN), torch.nn.Linear(HIDDEN, 1)
    optimiser = torch.optim.Adam(
        [*hidden.parameters(), *output.parameters()], 0.01, weight_decay=DECAY
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.multinomial(weights, 2048, replacement=True)
        odds = output(hidden(x[:, batch]).tanh().mean(0))[:, 0]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(odds, y[batch]).backward()
        optimiser.step()
        schedule.step()
    values = mean, scale, hidden.weight.T, hidden.bias, output.weight[0], output.bias[0]
    rounded = (np.round(value.tolist(), 4).tolist() for value in values)
    return quality.Network(**dict(zip(quality.Network.model_fields, rounded, strict=True)))


def examples(options):
    draw = random.Random(options.seed)
    web = [(("en", code), paracrawl(options.data, code, 900)) for code in PARACRAWL_FIT]
    with job_on(options.cache) as job:
        rows = pl.concat(
            job.models.scorer(job.pair(codes))
            .measures(pairs)
            .with_columns(pairs["good"], kind=pl.lit(kind))
            for kind, sets in (("web", web), ("news", news(options.data, draw, job.models.labse)))
            for codes, pairs in sets
        )
    # Both kinds weigh the same, and good pairs three times as much as bad, as in usable bitext.
    return rows.with_columns(weight=(1 + 2 * pl.col("good")) / pl.len().over("kind", "good"))


if __name__ == "__main__":
    network = fit(examples(arguments(__doc__).parse_args()))
    Path(quality.__file__).with_name("quality.json").write_text(f"{network.model_dump_json()}\n")
