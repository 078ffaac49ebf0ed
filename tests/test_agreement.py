"""The rules on what the two sides state: times, discounts, amounts, addresses and placeholders."""

import random

import polars as pl
import pytest

from bitextile.tasks.rules.registry import RULES, Thresholds
from bitextile.text.languages import language

CHECKED = ("numbers", "currency", "unit", "web_address", "placeholders")


def failed(langs, a, b):
    """The rules that a pair fails, which are the same in either direction."""
    src, tgt = map(language, langs.split())
    verdicts = [
        pl.DataFrame({"src": [x], "tgt": [y]})
        .select(**{name: RULES[name](*own, Thresholds()) for name in CHECKED})
        .row(0, named=True)
        for x, y, own in ((a, b, (src, tgt)), (b, a, (tgt, src)))
    ]
    assert verdicts[0] == verdicts[1]
    return [name for name in CHECKED if verdicts[0][name]]


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        ("zh en", "全场7折", "30% off everything"),
        ("zh en", "打八五折", "a 15% discount"),
        ("zh en", "会员享7.5折", "Members get 25 percent off"),
        ("zh en", "按95折出售", "sold at 95% of the price"),
        ("zh de", "打9折", "10 % Rabatt"),
        ("zh ko", "打6折", "40% 할인"),
        ("zh en", "第2件半价", "50% off the second item"),
        ("zh en", "增长了3成", "grew by 30%"),
        ("zh en", "3成5的选民", "35% of voters"),
        ("yue en", "有4成人", "40% of people"),
        ("ja en", "2割引き", "20% off"),
        ("zh en", "3成员缺席", "3 members were absent"),
        ("zh en", "早上7点半", "at 7:30"),
        ("zh-Hant en", "晚上7點半", "at 19:30"),
        ("zh en", "十一点半，2号门", "23:30, gate two"),
        ("zh en", "下午4点一刻", "at 16:15"),
        ("zh en", "下午4点三刻", "at 4:45 p.m."),
        ("zh en", "差一刻5点", "at 4:45"),
        ("zh en", "差10分5点", "at 4:50"),
        ("zh en", "下午4点15分", "at 16:15"),
        ("zh de", "下午4点", "um 16 Uhr"),
        ("ko en", "저녁 7시 반", "at 19:30"),
        ("ja en", "午後7時半", "at 19:30"),
        ("de en", "um halb 8", "at 7:30"),
        ("de zh", "um Viertel vor 8", "7点45分"),
        ("de en", "um halb 1", "at 12:30"),
        ("de en", "oberhalb 8 Meter, zu zweit", "above 8 metres, 2 at a time"),
        ("de zh", "um 19:30 Uhr", "7点30分"),
        ("en de", "at half past 7", "um halb 8"),
        ("en de", "at half past 7", "um 19.30 Uhr"),
        ("fr en", "à 19 h 30", "at 7:30 pm"),
        ("fr en", "à 19\u202fh\u202f30", "at half past 7"),
        ("fr en", "à 19 h", "at 7 in the evening"),
        ("es en", "a las 7 y media", "at 19:30"),
        ("ru en", "в половине 8-го", "at 7:30"),
        ("bo en", "ཆུ་ཚོད་༧ དང་ཕྱེད་ཀ", "at 19:30"),
        ("zh en", "2个半小时", "2.5 hours"),
        *[("fr en", f"1{space}250{space}000,5", "1,250,000.5") for space in " \u00a0\u202f\u2009"],
    ],
)
def test_a_time_or_a_share_agrees_however_it_is_told(langs, a, b):
    assert failed(langs, a, b) == []


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        ("zh en", "全场7折", "40% off everything"),
        ("zh en", "全场7折", "70% off everything"),
        ("zh en", "增长了3成", "grew by 40%"),
        ("zh en", "早上7点半", "at 9:30"),
        ("zh en", "晚上7点半", "at 19:45"),
        ("de en", "um halb 8", "at 8:30"),
        ("ko en", "7시 반", "at 6:30"),
        ("fr en", "12\u202f500", "12,600"),
        ("zh en", "40公里", "90 kilometres"),
        ("zh en", "600元", "700 dollars"),
    ],
)
def test_another_time_share_or_amount_conflicts(langs, a, b):
    assert failed(langs, a, b) == ["numbers"]


@pytest.mark.parametrize(
    ("langs", "a", "b", "reason"),
    [
        ("zh en", "票价40英镑", "Tickets cost €40", "currency"),
        ("zh en", "三百元", "300 dollars", "currency"),
        ("zh en", "1200欧元", "$1,200", "currency"),
        ("zh en", "五欧元", "five dollars", "currency"),
        ("zh en", "500万日元", "$5m", "currency"),
        ("ja en", "600円です", "It is 600 won.", "currency"),
        ("ko zh", "2만 원입니다", "2万美元", "currency"),
        ("de en", "7 Millionen Euro", "USD 7 million", "currency"),
        ("fr en", "2,5 millions d’euros", "£2.5 million", "currency"),
        ("fr en", "1\u202f200\u00a0€", "$1,200", "currency"),
        ("ru en", "900 рублей", "900 dollars", "currency"),
        ("mn en", "900 төгрөг", "900 yuan", "currency"),
        ("ug zh", "900 دوللار", "900欧元", "currency"),
        ("bo zh", "ཨ་སྒོར་༩༠༠", "900欧元", "currency"),
        ("en zh", "40 pounds", "40美元", "currency"),
        ("en zh", "40 pounds", "40公斤", "unit"),
        ("zh en", "长40千米", "40 miles long", "unit"),
        ("zh en", "每次5毫克", "5 g each time", "unit"),
        ("zh en", "6个月", "6 weeks", "unit"),
        ("zh en", "摄氏30度", "30°F", "unit"),
        ("de en", "80 km/h", "80 mph", "unit"),
        ("ko en", "15미터입니다", "It is 15 feet.", "unit"),
        ("ru es", "3 литра", "3 galones", "unit"),
        ("bo en", "སྤྱི་ལེ་༤༠", "40 miles", "unit"),
        ("zh en", "5公里和3英里", "5 miles and 3 km", "unit"),
    ],
)
def test_the_same_figure_in_another_currency_or_unit_conflicts(langs, a, b, reason):
    assert failed(langs, a, b) == [reason]


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        *[("zh en", "60元", other) for other in ("60 yuan", "RMB 60", "¥60", "HK$60", "just 60")],
        *[("zh en", "60块", other) for other in ("60 yuan", "60 dollars", "€60")],
        *[("en zh", "$60", other) for other in ("60美元", "60加元", "港币60元", "60元美金")],
        *[("en zh", "60 pounds", other) for other in ("60英镑", "60磅")],
        *[("en zh", "¥60", other) for other in ("60日元", "60元")],
        ("zh-Hant en", "60元", "60 dollars"),
        ("yue en", "60蚊", "$60"),
        ("es en", "$60", "60 pesos"),
        ("ja en", "60キロ", "60 kg"),
        ("ja en", "60キロ", "60 km"),
        ("zh en", "60克拉", "60 carats"),
        ("zh en", "60平方公里", "60 km2"),
        ("zh en", "跑了100米", "ran 100m"),
        ("de en", "100 Meter", "100 yards"),
        ("en zh", "£50 ($65)", "50英镑"),
        ("en zh", "5 people walked 5 km", "5人走了5公里"),
    ],
)
def test_a_word_agrees_with_each_of_its_readings(langs, a, b):
    assert failed(langs, a, b) == []


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        ("zh en", "700元", "about $100"),
        ("de en", "200 Euro", "$230"),
        ("ko en", "5만 원", "about 40 dollars"),
        ("ru en", "9000 рублей", "$100"),
        ("de zh", "10 Meilen", "16公里"),
        ("zh en", "8千米", "8 km"),
        ("zh en", "8公里", "8,000 metres"),
        ("zh fr", "6斤", "3 kg"),
        ("zh en", "48小时", "2 days"),
        ("de fr", "86 °F", "30 °C"),
        ("en ru", "4 inches, and in places 10 inches", "10 см, местами 25 см"),
    ],
)
def test_a_converted_amount_or_measure_agrees(langs, a, b):
    assert failed(langs, a, b) == []


def test_miles_agree_with_their_kilometres_and_never_with_the_same_figure():
    draw = random.Random(0)
    miles = [draw.randint(5, 900) for _ in range(200)]
    rules = {n: RULES[n](language("de"), language("ko"), Thresholds()) for n in CHECKED}
    for factor, expected in ((1.609, 0), (1, 200)):
        sides = {"src": [f"{n} Meilen" for n in miles]}
        sides["tgt"] = [f"{round(n * factor)}킬로미터" for n in miles]
        counts = pl.DataFrame(sides).select(**rules).sum().row(0, named=True)
        assert counts == dict.fromkeys(CHECKED, 0) | {"unit": expected}


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("http://WWW.Example.org/Help/", "https://example.org/help.", True),
        ("www.example.org", "(example.org),", True),
        ("https://example.org/zh-cn/join", "https://example.org/en-us/join", True),
        ("https://example.org/chinese/join", "https://example.org/join", True),
        ("https://example.org/join?lang=zh", "https://example.org/join?lang=en", True),
        ("https://example.org/join_zh.html", "https://example.org/join.html#top", True),
        ("https://zh.example.org/wiki/%E6%B2%B3", "https://en.example.org/wiki/River", True),
        ("www.example.cn/join", "www.example.com/join", True),
        ("www.example.com.cn", "www.example.co.uk", True),
        ("www.example.org", "our site", True),
        ("www.example.org", "www.example.com", False),
        ("example.org", "sample.org", False),
        ("www.ab.com", "www.cd.com", False),
        ("https://example.org/join", "https://example.org/leave", False),
        ("https://example.org/zh/join", "https://example.org/news/today", False),
        ("https://example.org/zh/news/31", "https://example.org/en/news/32", False),
        ("https://mail.example.org", "https://shop.example.org", False),
    ],
)
def test_addresses_conflict_unless_they_are_versions_of_one_page(a, b, same):
    assert ("web_address" not in failed("zh en", f"请访问{a}了解。", f"See {b} for more")) == same


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        ("en zh", "%s has %d files", "%2$d个文件属于%1$s"),
        ("en ko", "%1 of %2", "%2 중 %1"),
        ("en de", "{user} sent {0}", "{0} kam von {user}, sagt {user}"),
        ("en de", "%(n)d of ${total}", "${total}: %(n)d"),
        ("en de", "%.1f%% in %ds", "%.2f %% in %d s"),
        ("en zh", "a 50% discount", "优惠50%"),
        ("en de", "a 50% solution", "eine 50%ige Lösung"),
        ("en hu", "a 50% share", "50%-os rész"),
        ("en tr", "five per cent", "%5"),
        ("en tr", "30% of it", "%30luk kısmı"),
        ("en zh", "Open my%20documents%2Fnew", "打开我的文档"),
        ("en zh", "Open %E6%B2%B3.txt", "打开河.txt"),
        ("en zh", "%b %e, %Y", "%Y年%m月%d日"),
        ("en fr", "US$5", "5 $US"),
    ],
)
def test_placeholders_may_move_and_percentages_are_none(langs, a, b):
    assert "placeholders" not in failed(langs, a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Open %s", "打开%d"),
        ("Open %s", "打开"),
        ("Move %s to %s", "移动%s"),
        ("%1$s has %2$d", "%2$s有%1$d"),
        ("Open %1", "打开%2"),
        ("Hello {name}", "你好{user}"),
        ("Hello {name}", "你好{名字}"),
        ("Hello {{name}}", "你好"),
        ("{0} and {1}", "{0}和{0}"),
        ("In ${dir}", "在${file}中"),
        ("Hello %(name)s", "你好%(user)s"),
        ("%(n)d left", "剩余%s"),
    ],
)
def test_a_missing_or_changed_placeholder_conflicts(a, b):
    assert "placeholders" in failed("en zh", a, b)


def test_any_text_can_be_checked_and_agrees_with_itself():
    draw = random.Random(0)
    pieces = "1 25 3.5 ٣ 十 万 千 点 半 折 成 元 米 km m $ € % %s %1 { } a İ www. .org / half p.m."
    pieces = [*pieces.split(), " ", " "]
    texts = ["".join(draw.choices(pieces, k=draw.randint(0, 12))) for _ in range(3000)]
    for code in ("zh", "en", "de", "ko", "bo"):
        rules = {n: RULES[n](language(code), language(code), Thresholds()) for n in CHECKED}
        pl.DataFrame({"src": texts, "tgt": texts[::-1]}).select(**rules)
        verdicts = pl.DataFrame({"src": texts, "tgt": texts}).select(**rules)
        assert verdicts.sum().row(0) == (0,) * len(CHECKED)
