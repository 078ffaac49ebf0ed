import subprocess
import sys
from itertools import permutations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bitextile.errors import InputError
from bitextile.models.identify import IdentifyOptions, load, train_specialist
from bitextile.text.languages import language

SENTENCES = {
    "zh": "我们明天早上一起去图书馆看书，然后回家吃饭。",
    "yue": "我哋聽朝一齊去圖書館睇書，跟住返屋企食飯。",
    "ja": "明日の朝、一緒に図書館へ行って本を読みましょう。",
    "ko": "내일 아침에 같이 도서관에 가서 책을 읽읍시다.",
    "bo": "ང་ཚོ་སང་ཉིན་དཔེ་མཛོད་ཁང་དུ་དེབ་ཀློག་པར་འགྲོ་རྒྱུ་ཡིན།",
    "dz": "ང་བཅས་ ནངས་པ་ དཔེ་མཛོད་ཁང་ནང་ལུ་ ཀི་དེབ་ཚུ་ ལྷག་པར་ འགྱོ་ནི་ཨིན།",
    "ug": "بىز ئەتە ئەتىگەندە كۇتۇپخانىغا بېرىپ كىتاب ئوقۇيمىز.",
    "fa": "ما فردا صبح برای خواندن این کتاب به کتابخانه می‌رویم.",
    "ar": "سنذهب إلى المكتبة في صباح الغد لقراءة هذا الكتاب.",
    "mn": "Бид маргааш өглөө номын санд очиж ном унших болно.",
    "kk": "Біз ертең таңертең кітапханаға барып, кітап оқимыз.",
    "ru": "Он сказал, что завтра утром они пойдут в библиотеку читать книги.",
    "en": "They said that we would go to the library tomorrow morning.",
    "de": "Wir gehen morgen früh in die Bibliothek und lesen dort ein Buch.",
    "tr": "Yarın sabah birlikte kütüphaneye gidip kitap okuyacağız.",
    "id": "Dia bilang bahwa kami tidak bisa pergi ke kantor karena mobil itu rusak.",
    "ms": "Dia berkata bahawa kami tidak boleh pergi ke pejabat kerana kereta itu rosak.",
    "th": "พรุ่งนี้เช้าเราจะไปอ่านหนังสือที่ห้องสมุด",
    "mn-Mong": "ᠪᠢ ᠮᠣᠩᠭᠣᠯ ᠬᠡᠯᠡ ᠰᠤᠷᠴᠤ ᠪᠠᠶᠢᠨ᠎ᠠ",
}


def combined(starts, ends, space=""):
    return [f"{start}{space}{end}" for start in starts.split("|") for end in ends.split("|")]


MANDARIN = combined("我们|他们|她|你们|老师", "没有吃饭|在看书|不想回家|是学生|在哪里")
CANTONESE = combined("我哋|佢哋|佢|你哋|先生", "冇食飯|睇緊書|唔想返屋企|係學生|喺邊度")
ENGLISH = combined("we|they|the children|you", "read a book|walk home|like the water|sleep", " ")
GERMAN = combined("wir|sie|die Kinder|alle", "lesen ein Buch|gehen heim|mögen Wasser|schlafen", " ")


def identified(*texts, **options):
    return load(IdentifyOptions(**options)).identify(pl.Series(texts, dtype=pl.String)).to_list()


def contradicted(text, code, **options):
    return load(IdentifyOptions(**options)).contradicts(pl.Series([text]), language(code)).item()


@pytest.fixture(scope="module")
def general(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "general.bin"
    train_specialist({"eng_Latn": ENGLISH, "deu_Latn": GERMAN}, path)
    return str(path)


def test_each_language_is_identified():
    assert identified(*SENTENCES.values()) == list(SENTENCES)


def test_a_sentence_contradicts_every_language_but_its_own():
    identifier, texts = load(IdentifyOptions()), pl.Series(SENTENCES.values())
    kept = {
        (code, actual)
        for code in SENTENCES
        for actual, wrong in zip(
            SENTENCES, identifier.contradicts(texts, language(code)), strict=True
        )
        if not wrong
    }
    assert {(code, code) for code in SENTENCES} <= kept
    # Standard Chinese is also how much Cantonese is written.
    assert kept & set(permutations(SENTENCES, 2)) <= {("yue", "zh"), ("dz", "bo")}


def test_texts_without_letters_have_no_language():
    assert identified("", "12:30", "…!? 😀", "༢༠༢༤", None) == ["und"] * 5


def test_both_ways_of_writing_chinese_are_zh():
    simplified, traditional = "这个问题我们还没有讨论过。", "這個問題我們還沒有討論過。"
    assert identified(simplified, traditional) == ["zh", "zh"]
    assert not contradicted(simplified, "zh-TW")
    assert not contradicted(traditional, "zho_Hans")


@pytest.mark.parametrize("text", ["是的。", "大学生", "两国关系", "這段關係", "喇嘛", "貓咪"])
def test_short_chinese_is_neither_japanese_nor_cantonese(text):
    assert identified(text) == ["zh"]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "Yes."),
        ("de", "Yes."),
        ("tr", "Manchester United Football Club"),
        ("zh", "Barack Obama"),
        ("zh", "iPhone 15"),
        ("zh", "Alice Johnson和Robert Smith在New York Times工作。"),
        ("bo", "Alice Johnson དང་ Robert Smith ཡིན།"),
        ("km", "លោក Robert Smith នៅ New York"),
        ("ja", "東京都知事選挙"),
        ("yue", "今年二十歲。"),
        ("en", "The city is called 北京 in Chinese."),
        ("ru", "Я не знаю."),
        ("en", "2024"),
    ],
)
def test_weak_evidence_contradicts_nothing(code, text):
    assert not contradicted(text, code)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "是的。"),
        ("zh", "I agree."),
        ("zh", "ありがとう"),
        ("ja", "这是什么？"),
        ("ko", "我今天很高兴。"),
        ("mn-Mong", "Сайн байна уу?"),
        ("ug", "Biz ete kutupxanigha barimiz."),
    ],
)
def test_the_wrong_script_contradicts_even_a_short_text(code, text):
    assert contradicted(text, code)


def test_a_language_that_the_model_lacks_is_contradicted_only_by_what_it_is_unlike():
    assert not contradicted("Эпӗ ыран ирхине вулавӑша кайса кӗнеке вулатӑп.", "cv")
    assert not contradicted(SENTENCES["ru"], "cv")
    assert contradicted(SENTENCES["en"], "cv")
    assert contradicted(SENTENCES["en"], "ast")


@settings(max_examples=25, deadline=None)
@given(st.lists(st.text() | st.text("ab \x00\x7f\x85\ufffe\ufdd0\U0010ffff\n<&"), max_size=6))
def test_any_characters_get_an_answer(general, texts):
    series = pl.Series(texts, dtype=pl.String)
    for identifier in (load(IdentifyOptions()), load(IdentifyOptions(model=general))):
        assert identifier.identify(series).count() == len(texts)
        assert identifier.contradicts(series, language("de")).count() == len(texts)


def test_a_fasttext_model_can_be_the_general_one(general):
    texts = ("the children walk home", "die Kinder lesen ein Buch", SENTENCES["ko"], "Привет")
    assert identified(*texts, model=general) == ["en", "de", "ko", "und"]
    assert contradicted("die Kinder lesen ein Buch", "en", model=general)
    assert not contradicted("die Kinder lesen ein Buch", "de", model=general)
    assert not contradicted("wir lesen", "en", model=general)
    assert load(IdentifyOptions(model=general)).revision != load(IdentifyOptions()).revision


def test_a_specialist_replaces_the_word_list(tmp_path):
    path = tmp_path / "swapped.bin"
    # The labels are swapped, so that the word list could not give these answers.
    assert train_specialist({"zh": CANTONESE, "yue": MANDARIN}, path) == 1
    options = {"specialists": (str(path),)}
    texts = ("佢哋唔想食飯", "他们没有看书", SENTENCES["ja"])
    assert identified(*texts, **options) == ["zh", "yue", "ja"]
    assert not contradicted(" ".join(CANTONESE[::4]), "zh", **options)
    assert contradicted(" ".join(MANDARIN[::4]), "zh", **options)
    assert not contradicted("他们不想回家", "zh", **options)


def test_training_gives_the_same_model_whatever_the_order(general, tmp_path):
    again = tmp_path / "again.bin"
    train_specialist({"de": reversed(GERMAN), "en": iter(ENGLISH)}, again)
    revisions = {load(IdentifyOptions(model=name)).revision for name in (general, str(again))}
    assert len(revisions) == 1
    assert list(tmp_path.iterdir()) == [again]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"zh": MANDARIN, "zh-TW": CANTONESE}, "two or more"),
        ({"en": ENGLISH, "de": ["Ja."] * 50}, "de has 1 distinct"),
    ],
)
def test_too_little_training_text_is_refused(texts, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train_specialist(texts, tmp_path / "model.bin")


def test_a_missing_or_foreign_model_file_is_named(tmp_path):
    path = tmp_path / "model.bin"
    with pytest.raises(InputError, match=r"model\.bin is not a file"):
        load(IdentifyOptions(model=str(path)))
    path.write_text("Some text")
    with pytest.raises(InputError, match="cannot be read as a fastText model"):
        load(IdentifyOptions(specialists=(str(path),)))


def test_a_hub_name_is_found_in_the_cache(general, tmp_path, monkeypatch):
    (tmp_path / "lid.ftz").symlink_to(general)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: str(tmp_path))
    assert identified("die Kinder schlafen", model="someone/lid") == ["de"]


def test_fasttext_is_imported_only_when_used():
    code = (
        "import sys; from bitextile.models.identify import *; load(IdentifyOptions());"
        "sys.exit('fasttext' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
