"""`explore` on a column of text. A test that takes `model` runs both ways."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from clusterbook.analysis import explore, load
from clusterbook.analysis.texts.grouping import Division
from clusterbook.analysis.texts.naming import name_groups
from clusterbook.cli import main
from clusterbook.datasets import load_foods, read_table
from clusterbook.text import embedding
from clusterbook.text.embedding import DEFAULT_MODEL, ModelUnavailable, locate
from clusterbook.text.words import is_foreign, terms, tokens, without_markup

SUBJECTS = {
    "English": [
        "password login account reset locked username email code",
        "parcel delivery courier late tracking address driver box",
        "bill refund charged payment card invoice price tax",
    ],
    "Russian": [
        "пароль вход аккаунт сброс логин почта код доступ",
        "посылка доставка курьер адрес коробка склад водитель срок",
        "счёт возврат оплата карта цена налог чек деньги",
    ],
    "Chinese": [
        "密码 登录 账户 重置 锁定 邮箱",
        "包裹 快递 地址 司机 仓库 延误",
        "退款 付款 发票 价格 账单 税费",
    ],
}


def tickets(n=120, language="English"):
    """Synthetic texts on three subjects, in turn."""
    rng, space = np.random.default_rng(0), "" if language == "Chinese" else " "
    subjects = [words.split() for words in SUBJECTS[language]]
    texts = [
        space.join(rng.choice(subjects[i % 3], 4, replace=False)) for i in range(n)
    ]
    return pd.DataFrame({"id": range(n), "Message": texts})


def agreement(labels):
    return adjusted_rand_score(np.arange(len(labels)) % 3, labels)


@pytest.fixture(params=["lsa", DEFAULT_MODEL], ids=["lsa", "embeddings"])
def model(request):
    if request.param != "lsa":
        request.getfixturevalue("extra")
    return request.param


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(embedding, "can_embed", lambda: False)


def test_the_commands_group_name_save_and_assign(model, tmp_path, capsys):
    table = tickets(123)
    table.loc[120:, "Message"] = [None, "???", "=<script>alert(1)</script> refund card"]
    table.to_csv(tmp_path / "in.csv", index=False)
    out = tmp_path / "groups"
    options = ["--text", "message", "--model", model, "--out", str(out)]
    assert main(["explore", str(tmp_path / "in.csv"), *options]) == 0

    copy = read_table(out / "labelled.xlsx")
    assert agreement(copy["cluster"][:120]) == 1
    assert copy["cluster"][120:].isna().tolist() == [True, True, False]
    for subject, name in zip(SUBJECTS["English"], copy["cluster name"]):
        assert set(name.split(", ")) <= set(subject.split())
    report = (out / "report.html").read_text("utf-8")
    assert ("(LSA)" if model == "lsa" else model) in report and "<script" not in report
    assert "separate groups" in capsys.readouterr().out

    new = "MESSAGE,id\nmy parcel is late,a\n,b\nquantum zebra harmonica,c\n"
    (tmp_path / "new.csv").write_text(new)
    files = [str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")]
    assert main(["assign", str(out), *files]) == 0
    later = pd.read_csv(tmp_path / "out.csv")
    assert later["cluster name"][0] == copy["cluster name"][1]
    assert later["cluster note"][1:].notna().all() and pd.isna(later["cluster"][1])
    assert load(out).predict(table).tolist() == copy["cluster"].fillna(-1).tolist()


def test_words_from_a_hat_have_no_themes(model):
    words = np.random.default_rng(0).permutation(
        tokens(" ".join(load_foods()["name"][:150]))
    )
    texts = [" ".join(part) for part in np.array_split(words, 150)]
    analysis = explore(pd.DataFrame({"t": texts}), text="t", model=model)
    assert analysis.evidence.level == "none" and analysis.labels.name == "segment"


def test_real_names_have_themes_that_follow_their_food_groups(model):
    foods = load_foods()[:600]
    analysis = explore(foods, text="name", k=15, model=model)
    assert analysis.evidence.level != "none"
    assert adjusted_rand_score(foods["group"], analysis.labels) > 0.3
    assert any("beef" in group.name for group in analysis.groups)


def test_order_index_and_repeats_change_nothing():
    table = tickets(60)
    first = explore(table, text="Message", model="lsa").labels
    repeats = table.loc[[0] * 200].assign(
        Message=lambda t: t["Message"].str.upper() + "!"
    )
    more = pd.concat([table, repeats]).sample(frac=1, random_state=0)
    analysis = explore(more, text="Message", model="lsa")
    assert analysis.labels.tolist() == first[more.index].tolist()
    assert sum(group.size for group in analysis.groups) == 260


@pytest.mark.parametrize("language", ["Russian", "Chinese"])
def test_other_languages_get_lsa_even_with_the_extra(language, monkeypatch):
    monkeypatch.setattr(embedding, "can_embed", lambda: True)
    analysis = explore(tickets(90, language), text="Message", k=3)
    assert agreement(analysis.labels) == 1 and "not in English" in analysis.notes[0]


def test_texts_past_the_sample_are_labelled_too(monkeypatch, no_extra):
    monkeypatch.setattr("clusterbook.analysis.texts.routine.SAMPLE", 50)
    monkeypatch.setattr("clusterbook.analysis.texts.model.BLOCK", 16)
    analysis = explore(tickets(), text="Message", k=3)
    assert agreement(analysis.labels) == 1 and "not installed" in analysis.notes[0]


def test_few_short_and_long_texts(model):
    texts = ["tea", "tea pot", "green tea", "car", "red car", "car key", "tea " * 9000]
    analysis = explore(pd.DataFrame({"t": texts}), text="t", model=model)
    assert "too few to test" in analysis.report()
    assert adjusted_rand_score([0, 0, 0, 1, 1, 1, 0], analysis.labels) == 1


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@settings(derandomize=True, max_examples=8, deadline=None, phases=[Phase.generate])
@given(
    st.lists(
        st.lists(st.sampled_from(["tea", "pot", "the", "é", "茶", "7"])), min_size=12
    )
)
def test_any_texts_give_a_report_or_a_reason(texts):
    table = pd.DataFrame({"t": [" ".join(words) for words in texts]})
    try:
        analysis = explore(table, text="t", model="lsa")
    except ValueError as error:
        assert "texts" in str(error)
    else:
        assert analysis.predict(table).equals(analysis.labels)
        assert " nan" not in analysis.report()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": "body"}, "no column 'body'. It has: id, Message"),
        ({"text": "id"}, "The column 'id' holds 0 different texts"),
        ({"text": "Message", "k": 500}, "500 groups can't be made"),
        ({"text": "Message", "columns": ["id"]}, "grouped by itself"),
        ({"model": "lsa"}, "Name that with --text"),
    ],
)
def test_a_wrong_request_is_explained(options, message, no_extra):
    with pytest.raises(ValueError, match=message):
        explore(tickets(20), **options)


def test_the_verdict_quotes_the_name_of_the_column(no_extra):
    analysis = explore(tickets(20), text="Message")
    assert "The column 'Message' was read by" in analysis.verdict.meaning


def test_a_saved_analysis_says_what_it_lacks(tmp_path, no_extra, capsys):
    file = explore(tickets(20), text="Message").save(tmp_path) / "analysis.json"
    saved = json.loads(file.read_text())
    probe = saved["centres"][0]
    needs = {"kind": "embedding", "model": DEFAULT_MODEL, "probe": probe}
    for change, message in [
        (
            {"representation": needs},
            f"{DEFAULT_MODEL}. Embedding text needs the [text]",
        ),
        ({"version": 2}, "Upgrade clusterbook"),
        ({"centres": [[1.0]]}, "damaged"),
    ]:
        file.write_text(json.dumps(saved | change))
        assert main(["assign", str(tmp_path), "new.csv", "--out", "unwritten.csv"]) == 2
        assert message in capsys.readouterr().err


def test_a_model_that_has_moved_or_changed(extra, tmp_path):
    folder = shutil.copytree(locate(DEFAULT_MODEL), tmp_path / "model")
    analysis = explore(tickets(20), text="Message", model=folder)
    out = analysis.save(tmp_path / "groups")
    moved = folder.rename(tmp_path / "moved")
    with pytest.raises(ModelUnavailable, match="There is no folder.*--model"):
        load(out)
    assert load(out, moved).predict(tickets(20)).equals(analysis.labels)

    other = moved.rename(tmp_path / "other")
    (other / "1_Pooling").mkdir()
    (other / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    with pytest.raises(ValueError, match="not the model that this analysis"):
        load(out, other)
    with pytest.raises(ModelUnavailable, match="not on this computer"):
        locate("nobody/nothing", download=False)


def test_words_in_several_scripts():
    assert terms("I can't pay the BILL, order 1234!") == ["pay", "bill", "order"]
    assert terms("Die Rechnung ist nicht da") == ["rechnung"]
    assert terms("a man may die") == ["man", "die"]
    assert tokens("नमस्ते दुनिया") == ["नमस्ते", "दुनिया"]
    assert tokens("iPhone的密码") == ["iphone", "的密", "密码"]
    assert is_foreign("le colis est en retard") and not is_foreign("Café, crème brûlée")


def test_links_and_html_play_no_part():
    clean, marked = tickets(), tickets()
    marked.loc[::2, "Message"] += " https://example.org/a?b=1&c=2<br />"
    marked["Message"] = marked["Message"].str.replace(" ", "&nbsp;", n=1)
    first, second = (explore(t, text="Message", model="lsa") for t in (clean, marked))
    assert second.model.representation.words == first.model.representation.words
    assert agreement(second.labels) == 1
    assert second.predict(["www.example.org/parcel"]).tolist() == [-1]
    assert without_markup("R&D &amp; a<b and c>d") == "R&D & a<b and c>d"


def test_a_name_leaves_out_words_that_few_of_the_group_hold():
    texts = [f"untitled w{i // 2}" for i in range(60)]
    texts = [f"{text} u{i}" for i, text in enumerate(texts)] + ["other"] * 60
    own = np.repeat([0, 1], 60)
    division = Division(np.eye(2), 0, 0, np.ones(2))
    groups = name_groups(texts, np.eye(2)[own], own, division, np.bincount(own))
    assert groups[0].name == "untitled"


def test_one_row_may_be_a_dict_or_a_series():
    table = tickets()
    analysis = explore(table, text="Message", k=3, model="lsa")
    for i, row in table[:3].iterrows():
        for new in row, row.to_dict(), [row.to_dict()], table[i:][:1].to_dict("list"):
            assert analysis.predict(new).tolist() == [analysis.labels[i]]
    with pytest.raises(ValueError, match="no column 'Message'"):
        analysis.assign({"note": "late parcel"})
