"""Ways in which a test sentence turns up in training data without being the same string.

Each takes a sentence, its language's code, other sentences of that language and a random source.
It gives the disguised sentence, or None where it does not apply.
"""

import re
import unicodedata

import opencc

DATELINES = {
    "zh": ["新华社北京3月5日电 ", "【本报讯】", "（记者 王明）"],
    "bo": ["ཤིན་ཧྭ་གསར་འགྱུར་ཁང་། ལྷ་ས། ཟླ་༣ཚེས་༥། ", "(ལྷ་ས།) "],
    "ug": ["شىنخۇا ئاگېنتلىقى، ئۈرۈمچى، 5-مارت: ", "(ئۈرۈمچى) "],
    "mn": ["Улаанбаатар /МОНЦАМЭ/. ", "УЛААНБААТАР, 3-р сарын 5 — "],
    "ko": ["(서울=연합뉴스) 김민수 기자 = ", "[속보] "],
    "en": ["LONDON (Reuters) - ", "WASHINGTON, March 5 (AP) — "],
}
NUMBERS = ["1. ", "(12) ", "3) ", "① ", "b. ", "2.4 "]
WORD = {"zh": r"[\u4e00-\u9fff]{2}", "bo": r"(?:[\u0f40-\u0fbc]+་){1,2}"}
QUOTATION = re.compile(r'[“"«「]([^“”"«»「」]+)[”"»」]')
RADICALS = {unicodedata.normalize("NFKC", chr(p)): chr(p) for p in range(0x2F00, 0x2FD6)}
LOOKALIKES = {
    "zh": [RADICALS],
    "mn": [
        dict(zip("өүӨҮ", "єїЄЇ", strict=True)),
        dict(zip("өү", "ѳv", strict=True)),
        dict(zip("аеорсх", "aeopcx", strict=True)),
    ],
    "ug": [{"ە": "ه"}, {"ك": "ک", "ى": "ی"}],
    "en": [dict(zip("aeo", "аео", strict=True))],
}
TO_TRADITIONAL = opencc.OpenCC("s2tw")


def dateline(text, code, others, draw):
    return draw.choice(DATELINES[code]) + text


def list_number(text, code, others, draw):
    return draw.choice(NUMBERS) + text


def quotation_alone(text, code, others, draw):
    """A quotation that is at least half of the line, and so no name or term."""
    quoted = max(QUOTATION.findall(text), key=len, default="")
    return quoted if len(text) / 2 <= len(quoted) < len(text) - 3 else None


def word_changed(text, code, others, draw):
    word = re.compile(WORD.get(code, r"[^\W\d]+"))
    if not (words := list(word.finditer(text))):
        return None
    old = draw.choice(words)
    new = draw.choice(word.findall(" ".join(draw.sample(others, 3))) or [""])
    return text[: old.start()] + new + text[old.end() :]


def lines_joined(text, code, others, draw):
    return ("" if code == "zh" else " ").join(draw.sample([text, draw.choice(others)], 2))


def other_letters(text, code, others, draw):
    """Look-alikes, Taiwan's characters, jamo, or a Tibetan vowel typed before a subjoined letter."""
    if code == "bo":
        return re.sub("([\u0f90-\u0fbc]+)([\u0f72\u0f74\u0f7a\u0f7c])", r"\2\1", text)
    if code == "ko":
        return unicodedata.normalize("NFD", text)
    if code == "zh" and draw.random() < 0.5:
        return TO_TRADITIONAL.convert(text)
    return text.translate(str.maketrans(draw.choice(LOOKALIKES[code])))


DISGUISES = (dateline, list_number, quotation_alone, word_changed, lines_joined, other_letters)
