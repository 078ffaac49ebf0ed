"""Which texts give a held-out one away. The sentences are model-written."""

from dataclasses import replace

import polars as pl
import pytest
from toy import PAIRS

from bitextile.tasks.split.collection import Collection
from bitextile.tasks.split.held_out import HeldOut
from bitextile.text.cleaning import clean
from bitextile.text.languages import language

FERRY = "The ferry to the northern islands will not sail until the storm has passed."
QUOTED = '"We have never seen the river as high as this," the mayor said on Tuesday.'
CITIES = [
    "Lhasa",
    "Xining",
    "Hohhot",
    "Kashgar",
    "Seoul",
    "Busan",
    "Macau",
    "Lanzhou",
    "Turpan",
    "Erdenet",
    "Darkhan",
    "Jeju",
]


def in_parts(frames, earlier=None):
    """A collection with a part for each frame, which is named for its first row."""
    parts = [replace(Collection.of(rows).parts[0], name=rows["row"][0]) for rows in frames]
    return Collection(parts, earlier)


def caught(held, texts, code="en"):
    lang = language(code)
    holdout = HeldOut.of(clean(pl.Series(held), lang), lang)
    return holdout.holding(clean(pl.Series(texts), lang)).to_list()


@pytest.mark.parametrize(
    ("code", "held", "text"),
    [
        ("en", FERRY, f"OSLO (Reuters) - {FERRY}"),
        ("en", f"OSLO (Reuters) - {FERRY}", f"BERGEN, May 4 (AP) — {FERRY}"),
        ("en", "It was cold.", "12. It was cold."),
        ("en", FERRY, FERRY.replace("northern", "outermost")),
        ("en", FERRY, FERRY.replace("The ferry", "A ferry")),
        ("en", FERRY, FERRY.replace("passed", "eased")),
        ("en", FERRY, FERRY.replace("will not", "will probably not")),
        ("en", FERRY, f"Tickets stay valid {FERRY.replace('storm', 'gale')} We are sorry."),
        ("en", FERRY, "The ferry to the northern islands will not sail until the storm"),
        ("en", '"Not on my watch," she said.', "Not on my watch!"),
        ("en", QUOTED, "We have never seen the river as high as this."),
        ("en", QUOTED, 'She added: "We have never seen the river as high as this."'),
        ("en", "Nobody was hurt at all.", "The roof fell in. Nobody was hurt at all."),
        ("en", f"{FERRY} Tickets stay valid for a week.", "Tickets stay valid for a week."),
        ("zh", "他反复检查了每一扇门窗才离开。", "他反覆檢查了每一扇門窗才離開。"),
        ("zh", "这个人每天骑马去山上看日出。", "这个⼈每天骑⻢去⼭上看⽇出。"),
        (
            "zh",
            "新建的图书馆将在明年春天向公众开放。",
            "新华社拉萨5月4日电 新建的博物馆将在明年春天向公众开放。",
        ),
        (
            "ko",
            "새 도서관은 내년 봄에 시민들에게 문을 열 예정이다.",
            "새 박물관은 내년 봄에 시민들에게 문을 열 예정이다.",
        ),
        ("mn", "Өнөө өглөө хүүхдүүд эрт боссон.", "Єнєє єглєє хїїхдїїд эрт боссон."),
        ("ug", "بۈگۈن ھاۋا بەك سوغۇق.", "بۈگۈن ھاۋا بهک سوغۇق."),
        ("bo", "ཁོ་སློབ་གྲྭར་སོང་།", "ཁོ་སོླབ་གྲྭར་སོང་།"),
        (
            "th",
            "รถไฟขบวนนี้จะออกจากสถานีในเวลาแปดโมงเช้าของทุกวัน",
            "รถไฟขบวนนี้จะออกจากเมืองในเวลาแปดโมงเช้าของทุกวัน",
        ),
    ],
)
def test_a_disguised_sentence_is_caught(code, held, text):
    assert caught([held], [text], code) == [True]


@pytest.mark.parametrize(
    ("held", "text"),
    [
        ("Thank you.", "Thank you. The meeting is over."),
        ("Yes. The ferry sails at noon on every weekday.", "Yes."),
        ("I don't know what to do.", "I don't know what to do with this box."),
        ("I like cats.", "I like dogs."),
        (FERRY, "The ferry to the northern islands was built in Finland forty years ago."),
        (FERRY, "the northern islands"),
        (QUOTED, '"The new bridge will open to traffic in June," the mayor said on Tuesday.'),
        ("The council met in Lhasa on Monday.", "The council met in Seoul on Friday."),
        ("A small girl climbs a rock wall.", "A man without a shirt climbs a rock wall alone."),
    ],
)
def test_a_sentence_that_only_shares_some_wording_is_free(held, text):
    assert caught([held], [text]) == [False]


def test_half_of_a_line_of_verse_is_more_than_a_word():
    verses = ["空山新雨之后天气晚来秋", "空山新雨之后明月晚来秋", "空山新雨之后明月松间秋"]
    assert caught(verses[:1], verses[1:], "zh") == [True, False]


def test_a_slot_that_many_texts_fill_is_a_formula():
    forecasts = [f"Tomorrow will be dry and sunny in {city} until late evening." for city in CITIES]
    texts = [*forecasts[1:], f"3) {forecasts[0]}"]
    assert caught(forecasts[:1], texts) == [False] * 11 + [True]
    assert caught(forecasts[:1], forecasts[1:3]) == [True, True]


def test_many_variants_of_one_sentence_are_no_formula():
    words = FERRY.split()
    variants = [" ".join([*words[:n], "other", *words[n + 1 :]]) for n in range(len(words))]
    assert all(caught([FERRY], variants))


def test_a_shared_opening_protects_no_reworded_sentence():
    opening = "According to a statement that the ministry published on Monday, "
    others = [
        f"{opening}{city} is to get {n} more schools by 203{n % 10}."
        for n, city in enumerate(CITIES)
    ]
    held = f"{opening}wolves have returned to the eastern forests."
    texts = [*others, held.replace("Monday", "Friday")]
    assert caught([held], texts) == [False] * 12 + [True]


def test_sentences_made_of_the_same_few_words_are_a_formula():
    assert caught(PAIRS["tgt"][:30], PAIRS["tgt"][29:]) == [True] + [False] * (len(PAIRS) - 30)


def test_boilerplate_is_free_as_part_of_a_test_line_and_held_as_the_whole_of_one():
    footer = "Subscribe to our newsletter for more stories."
    texts = [f"{city} has a new mayor. {footer}" for city in CITIES]
    assert not any(caught([f"{FERRY} {footer}"], texts))
    assert all(caught([footer], texts))


def test_the_short_sentences_of_a_line_are_held_where_they_turn_up_together():
    line = "It rains. Come in. Sit down."
    assert caught([line], ["It rains.", "We are late.", "Come in.", "Sit down."]) == [
        True,
        False,
        True,
        True,
    ]
    assert caught([line], ["Come in.", "We are late."]) == [False, False]


def test_the_answer_does_not_depend_on_order_or_on_the_size_of_frames():
    texts = [f"Tomorrow will be dry and sunny in {city} until late evening." for city in CITIES]
    held = HeldOut.of(pl.Series([texts[0], FERRY]), language("en"))
    rows = pl.DataFrame({"text": [*texts, FERRY.replace("storm", "gale")]}).with_row_index("row")
    for frames in ([rows], rows.iter_slices(2), rows.reverse().iter_slices(5)):
        assert set(held.find(in_parts(frames))["row"]) == {0, 12}


def test_a_search_that_starts_from_earlier_findings_gives_what_a_new_one_does():
    """With ten rewordings the forecast is a template. With fewer, each of them gives it away."""
    texts = [f"Tomorrow will be dry and sunny in {city} until late evening." for city in CITIES]
    held = HeldOut.of(pl.Series([texts[0], FERRY]), language("en"))
    rows = pl.DataFrame({"text": [*texts, FERRY.replace("storm", "gale")]}).with_row_index("row")
    earlier = None
    for gone, caught in (((), {0, 12}), ((3, 4), {0, 1, 2, *range(5, 13)}), ((12,), {0})):
        collection = in_parts(rows.filter(~pl.col("row").is_in(gone)).iter_slices(1), earlier)
        assert set(held.find(collection)["row"]) == caught
        earlier = collection.findings


def test_a_sentence_under_many_datelines_is_no_boilerplate():
    texts = [f"{city.upper()} (Reuters) - {FERRY}" for city in CITIES]
    assert all(caught([f"{FERRY} Nobody believed the captain."], texts))


def test_copies_of_one_near_match_are_no_formula():
    held = "The ferry will not sail until the storm has passed."
    assert all(caught([held], [held.replace("storm", "gale")] * 12))


def test_a_passage_of_frequent_words_is_found_among_any_number_of_its_like():
    opening = "The planning committee has approved the"
    others = [f"{opening} plan number {n} for the town." for n in range(400)]
    assert caught([f"{opening} plan.", *others[:50]], others)[-1]
