from support import write

from bitextile.tasks.mine.plan import PlanOptions, plan
from bitextile.text.languages import language

TEN = ("en", "de", "da", "fr", "ro", "zh", "bo", "ug", "kk", "hi")


def planned(codes, **options):
    found = plan([language(code) for code in codes], PlanOptions(**options))
    return {"-".join(map(str, direction.langs)): direction.why for direction in found}


def test_a_small_workspace_mines_every_pair():
    assert all(planned(TEN[2:]).values())


def test_a_large_one_mines_hubs_groups_and_bridges():
    why = planned(TEN)
    others = {pair: reason for pair, reason in why.items() if reason and "hub" not in reason}
    assert sum("hub" in (reason or "") for reason in why.values()) == 9 + 8
    assert others == {
        "de-da": "group germanic",
        "fr-ro": "group romance",
        "ug-kk": "group turkic-mongolic",
        # Turkish is absent, so Uyghur is its group's bridge.
        **dict.fromkeys(["de-fr", "de-ug", "de-hi", "fr-ug", "fr-hi", "ug-hi"], "bridges"),
    }


def test_groups_bridges_and_hubs_are_configurable():
    why = planned(TEN, hubs=[], bridges=["dan", "hi"], groups={"west": ["bo", "ug"]})
    assert {pair for pair, reason in why.items() if reason} == {
        *("en-de", "en-da", "de-da", "fr-ro", "bo-ug", "da-hi")
    }


def test_plan_prints_directions_savings_and_time(cli, tmp_path):
    sources = [f'[[text]]\npath = "a.txt"\nlang = "{code}"' for code in (*TEN, "mn-Mong")]
    write(tmp_path / "a.txt", "One line.")
    write(tmp_path / "bitextile.toml", f"languages = {[*TEN, 'mn-Mong']}", *sources)
    status, out, _ = cli("plan")
    assert status == 0
    assert "26 of 45 directions are mined, each both ways. 19 saved: de-ro" in out
    assert "mn-Mong is not mined" in out
    assert "to embed" in out
