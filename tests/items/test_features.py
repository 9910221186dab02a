"""train --features."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import SCRIPTS, W2V, as_text, communities, refusal, run, w2v, w2v_json, write

BRANDS, EACH = 6, 22
# Items 0 to 19 of each brand are sold, and each user stays with one brand.
TABLE = pd.DataFrame(
    [(100 * b + n, f"brand{b}", f"size{n % 2}") for b in range(BRANDS) for n in range(EACH)],
    columns=["item", "brand", "size"],
)
RANDOM = np.random.default_rng(0)
USERS = [
    (100 * (u % BRANDS) + RANDOM.choice(20, 6, False)).astype(str).tolist() for u in range(900)
]
OPTIONS = {"preset": "items", "size": 16, "iter": 3, "next_epochs": 2, "threads": 1}


def brands(ranking):
    return {int(item) // 100 for item, _ in ranking}


@pytest.mark.parametrize("options", [OPTIONS, {"sample": 0}, {"sample": 0, "update": "tiles"}])
def test_an_item_with_no_events_is_known_everywhere(options):
    w2vcli.train(USERS, "m.w2v", features=TABLE, **options | {"threads": 1})
    model, new = w2vcli.load("m.w2v"), [100 * b + n for b in range(BRANDS) for n in (20, 21)]
    assert len(model) == len(TABLE) and not model.counts[-len(new) :].any()
    assert brands(model.neighbors(320)) == {3}
    assert brands(model.predict(401, 402, candidates=new, n=2)) == {4}
    history, following = (w2vcli.export(model, matrix=name) for name in ("history", "next"))
    assert new[(following[new] @ history[501]).argmax()] // 100 == 5
    assert 0.1 < dict(model.predict(401, n=50))["420"] / model.predict(401)[0][1] <= 1


def test_a_rare_item_learns_from_its_features():
    users = [*USERS, ["220", "other"]]  # Its only event says nothing.
    plain, helped = (w2vcli.train(users, features=f, **OPTIONS) for f in (None, TABLE))
    assert helped.similarity(220, 201) > max(0.5, plain.similarity(220, 201) + 0.1)


def test_every_kind_of_table_gives_the_same_model():
    long = TABLE.melt("item", value_name="tag").sort_values("item", kind="stable")[["item", "tag"]]
    lists = long.groupby("item").tag.agg(list).reset_index()
    lists.to_json("f.jsonl", orient="records", lines=True)
    lists.to_parquet("f.parquet")
    lists.to_csv("printed.csv", index=False)
    lists.assign(tag=lists.tag.str.join("|")).to_csv("pipes.tsv", sep="\t", index=False)
    pd.concat([long, long]).astype({"item": float}).to_csv("floats.csv.gz", index=False)
    expected = w2vcli.train(USERS, features=TABLE, **OPTIONS).matrix
    for table in (long, lists, "f.jsonl", "f.parquet", "printed.csv", "pipes.tsv", "floats.csv.gz"):
        model = w2vcli.train(USERS, features=table, **OPTIONS)
        assert (model.matrix == expected).all() and "320" in model


def test_the_command_counts_the_tokens_without_features_and_refuses_bad_tables():
    write("log.txt", as_text(USERS))
    TABLE[3:].to_csv("f.csv", index=False)
    command = "train", "log.txt", "-o", "m.w2v", "--features"
    assert "3 have none; 12 have no events" in w2v(*command, "f.csv").err
    summary = w2v_json(*command, "-", stdin=TABLE.to_csv(index=False))
    assert (summary["without_features"], summary["from_features"]) == (0, 12)
    for text, cause in (
        ("item,brand\nx1,a\n", "has none of the tokens"),
        (TABLE.to_csv(), "first column"),
        ("item\n1\n", "holds no features"),
        ("item,brand\nx,a\n", "--no-header"),
        ("item,brand\n1,a\n,b\n", "line 3"),
    ):
        assert cause in refusal(*command, write("bad.csv", text))
    for options in (["--subwords", "3-4"], ["--objective", "hs"], ["--tie"]):
        assert "--features" in refusal(*command, "f.csv", *options, status=2)
    assert "both an input" in refusal(
        "train", "log.txt", "--features", "f.csv", "--format", "text", "-o", "f.csv"
    )


@pytest.mark.parametrize("freeze", [False, True])
def test_tonights_catalogue_adds_tomorrows_items(freeze):
    old = w2vcli.train(USERS, features=TABLE, **OPTIONS)
    table = pd.concat([TABLE, pd.DataFrame({"item": [299], "brand": ["brand2"]})])
    new = w2vcli.train(USERS, from_=old, features=table, iter=1, freeze=freeze, threads=1)
    assert new.words == [*old.words, "299"] and brands(new.neighbors(299)) == {2}
    assert brands(new.predict(201, candidates=[299, 120, 320], n=1)) == {2}
    assert (new.matrix[:-1] == old.matrix).all() == freeze


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
def test_an_unsold_item_that_leaves_the_catalogue_keeps_its_vector():
    old = w2vcli.train(USERS, features=TABLE, **OPTIONS)
    for gone in ([320], [item for item in TABLE.item if item % 100 >= 20]):
        new = w2vcli.train(USERS, from_=old, features=TABLE[~TABLE.item.isin(gone)], iter=1)
        assert (new[gone] == old[gone]).all() and new.summary["from_features"] == 12 - len(gone)


def test_a_node_with_no_edge_joins_its_community():
    edges = communities()
    table = pd.DataFrame(
        [(f"g{g}_{n}", g) for g in range(4) for n in range(31)], columns=["n", "g"]
    )
    model = w2vcli.train(edges, graph=True, features=table, size=16, threads=1)
    assert {node[:2] for node, _ in model.neighbors("g2_30")} == {"g2"}
    ratings = pd.DataFrame(
        [(u, i) for u, its in enumerate(USERS) for i in its], columns=["user", "item"]
    )
    options = {"ends": "user,item", "bipartite": True, "walks": 2, "size": 16, "threads": 1}
    model = w2vcli.train(ratings, graph=True, features=TABLE, **options)
    answers = model.predict("user:3", candidates=["item:120", "item:320"], edges=ratings)
    assert answers[0][0] == "item:320"


def test_a_checkpoint_resumes_with_the_same_features_alone():
    def interrupt(record):
        if record.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        w2vcli.train(USERS, features=TABLE, checkpoint="c.w2v", callback=interrupt, **OPTIONS)
    with pytest.raises(w2vcli.W2VError, match="other `features`"):
        w2vcli.train(USERS, features=TABLE[["item", "size"]], checkpoint="c.w2v", **OPTIONS)
    resumed = w2vcli.train(USERS, features=TABLE, checkpoint="c.w2v", **OPTIONS)
    assert (resumed.matrix == w2vcli.train(USERS, features=TABLE, **OPTIONS).matrix).all()


def test_ranks_share_the_features():
    write("log.txt", as_text(USERS))
    TABLE.to_csv("f.csv", index=False)
    command = "train", "log.txt", "--features", "f.csv", "--mpi", "--sample", 0, "-o", "m.w2v"
    run([SCRIPTS / "mpiexec", "-n", "2", *W2V], *command)
    assert brands(w2vcli.load("m.w2v").neighbors(320)) == {3}


def test_a_column_that_is_unrelated_to_the_log_is_named_and_left_out():
    random = np.random.default_rng(1)
    notes = [" ".join(f"w{n}" for n in random.integers(40, size=12)) for _ in TABLE.item]
    with pytest.warns(w2vcli.W2VWarning, match="'note' adds nothing.*unrelated"):
        noisy = w2vcli.train(USERS, features=TABLE[["item", "brand"]].assign(note=notes), **OPTIONS)
    clean = w2vcli.train(USERS, features=TABLE[["item", "brand"]], **OPTIONS)
    assert noisy.matrix == pytest.approx(clean.matrix, abs=1e-4)


@pytest.mark.filterwarnings("error::w2vcli.W2VWarning")
def test_a_column_that_matters_stays_even_if_every_pair_of_items_occurs():
    mixed = np.random.default_rng(0).choice(TABLE.item, (9000, 6)).tolist()
    w2vcli.train(USERS + mixed, features=TABLE[["item", "brand"]], sample=0, size=4, iter=1)
