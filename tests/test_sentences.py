"""Where the splitter must not cut. The samples are model-written."""

from random import Random

import pytest
from test_text import split


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ['She said, "It is late. We must go." ', "Nobody moved."]),
        ("en", ["She said, “It’s late. Don’t wait.” ", "Nobody moved."]),
        ("en", ["‘It’s late. We can’t stay,’ she said. ", "Nobody moved."]),
        ("en", ["'It's late. We can't stay,' she said. ", "Nobody moved."]),
        ("en", ["It failed (twice (or more). Nobody knew why) in May. ", "We left."]),
        ("de", ["Sie rief „Halt! Wer da?“ und lief. ", "Es war dunkel."]),
        ("de", ["Sie rief »Halt! Wer da?« und lief. ", "Es war dunkel."]),
        ("fr", ["Il dit « Je pars. Adieu » et sortit. ", "La nuit tombait."]),
        ("fr", ['Il dit " Je pars. Adieu " et sortit. ', "La nuit tombait."]),
        ("sv", ["Hon sa ”Kom hit. Sitt ner” och log. ", "Han kom."]),
        ("mn", ["Тэр «Би ирлээ. Сууцгаа» гэв. ", "Бид суув."]),
        ("ug", ["ئۇ «مەن كەلدىم. ئولتۇرۇڭلار» دېدى. ", "بىز ئولتۇردۇق."]),
        ("zh", ["“别怕。我在这里。”妈妈说。", "孩子笑了。"]),
        ("zh", ['他喊"快跑！起火了！"然后冲了出去。', "没人受伤。"]),
        ("zh", ["她在看《谁来了？是我》。", "电影很长（三小时。没有休息）。", "我睡着了。"]),
        ("zh", ["他说：“她喊‘停！别动！’我就停了。”", "大家都笑了。"]),
        ("ja", ["母は「もう遅い。寝なさい。」と言った。", "私は寝た。"]),
        ("ko", ["누나는 '늦었다. 빨리 가자.'라고 했다. ", "우리는 뛰었다."]),
        ("ko", ["영화 <안녕! 바다>를 보았다. ", "재미있었다."]),
        ("bo", ["ཁོས་“ང་འགྲོ་གི་ཡིན། ཁྱོད་སྡོད་དགོས།”ཞེས་བཤད། ", "ང་བསྡད་པ་ཡིན།"]),
        ("mn-Mong", ["ᠲᠡᠷᠡ 《ᠪᠢ ᠢᠷᠡᠪᠡ᠃ ᠰᠠᠭᠤ》 ᠭᠡᠪᠡ᠃ ", "ᠪᠢ ᠰᠠᠭᠤᠪᠠ᠃"]),
    ],
)
def test_a_quotation_a_title_and_brackets_stay_whole(code, expected):
    assert split("".join(expected), code) == expected


@pytest.mark.parametrize(
    "date", ["2019. 3. 1.", "2019.3.1.", "'19. 3. 1.", "2019. 12.", "3.1.", "2019. 3. 1. ~ 15."]
)
def test_a_korean_date_stays_in_its_sentence(date):
    expected = [f"규정은 {date} 개정되었다. ", "시행은 미루었다."]
    assert split("".join(expected), "ko") == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("ko", ["가. 이름을 쓴다. ", "나. 도장을 찍는다. ", "다. 창구에 낸다."]),
        ("ko", ["준비물: 가. 여권 나. 사진 다. 수수료"]),
        ("ko", ["네. ", "알겠습니다."]),
        ("en", ["b. Sign the form. ", "Post it."]),
        ("en", ["iv. Sign the form. ", "Post it."]),
        ("en", ["1. Boil the water. ", "2. Add the rice. ", "3. Stir it. ", "4. Wait."]),
        ("en", ["Bring these: 1. A passport 2. A photo"]),
        ("en", ["Fig. 2. The network"]),
        ("en", ["He left on Sept. 3. ", "The count was 12. ", "Nobody knew."]),
        ("en", ["1. The total was 40. ", "Nobody knew."]),
        ("ug", ["ئا. ئىسمىڭىزنى يېزىڭ."]),
        ("ru", ["б. Подпишите бланк. ", "Отправьте его."]),
        ("hi", ["क. नाम लिखें। ", "फिर भेजें।"]),
    ],
)
def test_an_item_keeps_its_letter_or_number(code, expected):
    assert split("".join(expected), code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ['He said, "Wait. ', "Nobody did. ", 'Then she said "no" twice.']),
        ("en", ["He said, “Wait. ", "Nobody did. ", "She said “No. Never” twice."]),
        ("en", ["It's the '90s. ", "The players' union met."]),
        ("en", ['Take a 5" nail. ', 'Then take a 6" one.']),
        ("zh", ["他说：“等等。", "没有人等。", "她说：“不。不行。”"]),
        ("zh", ["（未完。", *["天亮了。"] * 200, "完）"]),
    ],
)
def test_a_stray_mark_does_not_stop_the_splitting(code, expected):
    assert split("".join(expected), code) == expected


def test_random_paragraphs_are_cut_between_their_sentences_and_nowhere_else():
    random = Random(16)
    plain = ["The snow fell.", "Who knew?", "It wasn't late!", "We stayed home."]

    def sentence():
        inside = " ".join(random.choices(plain, k=random.randint(1, 4)))
        opening, closing = random.choice(['""', "“”", "‘’", "''", "«»", "()", "[]", "„“"])
        return random.choice([random.choice(plain), f"Li wrote {opening}{inside}{closing} there."])

    for _ in range(60):
        expected = [sentence() for _ in range(random.randint(1, 6))]
        assert [own.strip() for own in split(" ".join(expected), "en")] == expected
