"""A model-written language of a few dozen words, which a translator can learn in seconds."""

import random
from itertools import product

import polars as pl

WHO = {
    "The man": "Der Mann",
    "The woman": "Die Frau",
    "The child": "Das Kind",
    "The teacher": "Der Lehrer",
    "The doctor": "Die Ärztin",
    "The farmer": "Der Bauer",
    "The cook": "Der Koch",
    "The singer": "Die Sängerin",
}
DOES = {
    "sees": "sieht",
    "buys": "kauft",
    "paints": "malt",
    "finds": "findet",
    "sells": "verkauft",
    "washes": "wäscht",
}
WHICH = {
    "red": "rotes",
    "old": "altes",
    "small": "kleines",
    "green": "grünes",
    "new": "neues",
    "big": "großes",
}
WHAT = {
    "house": "Haus",
    "boat": "Boot",
    "car": "Auto",
    "horse": "Pferd",
    "shirt": "Hemd",
    "window": "Fenster",
}

_ALL = [
    (f"{a} {b} one {c} {d}.", f"{WHO[a]} {DOES[b]} ein {WHICH[c]} {WHAT[d]}.")
    for a, b, c, d in product(WHO, DOES, WHICH, WHAT)
]
PAIRS = pl.DataFrame(random.Random(0).sample(_ALL, len(_ALL)), ["src", "tgt"], orient="row")
DEV, TEST, TRAIN = PAIRS[:30], PAIRS[30:80], PAIRS[80:]
