"""Numbers, dates, text and lists in the table of train --features."""

import numpy as np
import pandas as pd
import pytest

import w2vcli
from tests.support import as_text, w2v, w2v_json, write

GROUPS, EACH, SOLD = 8, 25, 20
RANDOM = np.random.default_rng(0)
ITEMS = RANDOM.permutation(GROUPS * EACH)
GROUP, PLACE = np.divmod(ITEMS, EACH)
# Each user stays with one group. The last items of each group have no events.
USERS = [
    (EACH * (user % GROUPS) + RANDOM.choice(SOLD, 6, False)).astype(str).tolist()
    for user in range(1200)
]
NEW = ITEMS[PLACE >= SOLD].tolist()
OPTIONS = {"preset": "items", "size": 16, "iter": 3, "next_epochs": 2, "threads": 1}
BASE = pd.DataFrame({"item": ITEMS, "size": [f"size{place % 2}" for place in PLACE]})

# Every item has a value of its own in these columns, so as labels they would say nothing.
RANK = GROUP * EACH + RANDOM.permuted(np.tile(np.arange(EACH), (GROUPS, 1)), axis=1)[GROUP, PLACE]
PRICES = np.round(300 + 7.31 * RANK, 2)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(3 * RANK, "D")
NOUNS = ["kettle", "lamp", "saddle", "violin", "tent", "shampoo", "drill", "novel"]
CHINESE = ["水壶", "台灯", "自行车", "小提琴", "帐篷", "洗发水", "电钻", "小说"]
TITLES = [
    f"The {NOUNS[group].title() if item % 2 else NOUNS[group]}, model X{item} (new)"
    for item, group in zip(ITEMS, GROUP, strict=True)
]
FLOATS = RANDOM.normal(size=(GROUPS, 32))[GROUP] + RANDOM.normal(0, 0.5, (len(ITEMS), 32))
EUROPEAN = str.maketrans(",.", ".,")

pytestmark = pytest.mark.filterwarnings("error::w2vcli.W2VWarning")


def trained(table):
    return w2vcli.train(USERS, features=table, **OPTIONS)


def precision(model):
    """Returns the share of the recommended cold-start items that are of the history's group."""
    hits = [
        int(item) // EACH == group
        for group in range(GROUPS)
        for item, _ in model.predict([EACH * group, EACH * group + 1], candidates=NEW, n=5)
    ]
    return np.mean(hits)


def test_titles_and_prices_help_cold_start_items():
    assert precision(trained(BASE)) < 0.3
    assert precision(trained(BASE.assign(title=TITLES, price=PRICES))) > 0.9


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("numbers", PRICES),
        ("numbers", (100 * PRICES).round().astype(int)),
        ("numbers", [f"{p}" if n % 40 else "on request" for n, p in enumerate(PRICES)]),
        ("dates", DAYS),
        ("text", TITLES),
        ("text", [f"新款{CHINESE[g]}{item}号" for item, g in zip(ITEMS, GROUP, strict=True)]),
    ],
)
def test_a_column_of_distinct_values_helps_cold_start_items(kind, values):
    model = trained(BASE.assign(x=values))
    assert model.summary["feature_columns"] == {"size": "labels", "x": kind}
    assert precision(model) > 0.7


def test_whole_numbers_are_amounts_if_the_name_of_the_column_says_so():
    model = trained(BASE.assign(unitPrice=RANK))
    assert model.summary["feature_columns"]["unitPrice"] == "numbers" and precision(model) > 0.7


def test_floats_count_alike_as_columns_and_as_lists():
    expected = trained(BASE.join(pd.DataFrame(FLOATS).add_prefix("f")))
    assert precision(expected) > 0.9
    BASE.assign(f=list(FLOATS)).to_csv("printed.csv", index=False)
    for table in (BASE.assign(f=FLOATS.tolist()), "printed.csv"):
        assert (trained(table).matrix == expected.matrix).all()


@pytest.mark.parametrize(
    "values",
    [
        [f"${price:,.2f}" for price in PRICES],
        [f"{price:.2f}".translate(EUROPEAN) for price in PRICES],
        [f"{price:,.2f} €".translate(EUROPEAN) for price in PRICES],
        [f"CHF {price:,.2f}".replace(",", "'") for price in PRICES],
        [f"{price - 1000:.2f}kg" for price in PRICES],
        [f"¥{round(100 * price)}" for price in PRICES],
        DAYS.strftime("%d.%m.%Y"),
        DAYS.strftime("%m/%d/%Y"),
        DAYS.strftime("%d-%b-%Y"),
        DAYS.strftime("%B %d, %Y"),
        DAYS.tz_localize("Asia/Tokyo"),
    ],
    ids=lambda values: str(values[0]),
)
def test_only_the_order_of_numbers_and_dates_matters(values):
    expected = trained(BASE.assign(x=PRICES)).matrix
    assert (trained(BASE.assign(x=values)).matrix == expected).all()


def test_every_format_of_a_catalogue_gives_the_same_model():
    table = BASE.assign(title=TITLES, price=PRICES, added=DAYS, pages=7 * RANK + 50)
    table = table.assign(sale=PLACE % 3 == 0, tags=[[NOUNS[g], f"t{g % 3}"] for g in GROUP])
    for at, name in enumerate(["title", "price", "added", "pages", "tags"]):
        table[name] = table[name].mask(np.arange(len(table)) % 11 == at)
    table.to_csv("f.csv", index=False)
    table.assign(price=table.price.astype(object).fillna("N/A")).to_csv("na.csv", index=False)
    table.to_json("f.jsonl", orient="records", lines=True, date_format="iso")
    table.set_axis(ITEMS).to_parquet("f.parquet")  # pandas stores such an index as a column.
    expected = trained(table)
    kinds = ["labels", "text", "numbers", "dates", "numbers", "labels", "labels"]
    assert list(expected.summary["feature_columns"].values()) == kinds
    for path in ("f.csv", "na.csv", "f.jsonl", "f.parquet"):
        assert (trained(path).matrix == expected.matrix).all(), path


@pytest.mark.parametrize(
    "form", ["['{}' '{}']", "{{{},{}}}", '{{"{}",{}}}', "[{}, {}]", "('{}', '{}')", '["{}","{}"]']
)
def test_a_printed_list_is_split(form):
    pairs = [(f"a {group}", f"b{place % 3}") for group, place in zip(GROUP, PLACE, strict=True)]
    expected = trained(BASE.assign(x=pairs)).matrix
    assert (trained(BASE.assign(x=[form.format(*p) for p in pairs])).matrix == expected).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", ITEMS // 2),
        ("x", 1000 + 37 * GROUP),
        ("x", [f"{7 * (item // 2):05}" for item in ITEMS]),
        ("x", [[7 * (item // 2), 7 * (item // 3) + 1] for item in ITEMS]),
        ("brandId", 1000 + 37 * (ITEMS // 2)),
        ("x", [f"B{7 * (item // 2)}" for item in ITEMS]),
        ("x", [f"Acme Corp {item // 5}" for item in ITEMS]),
    ],
)
def test_category_ids_and_names_stay_labels(name, values):
    model = trained(BASE.assign(**{name: values}))
    assert model.summary["feature_columns"][name] == "labels"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([f"SKU-{item}" for item in ITEMS], "a value of its own"),
        ([f"{'$¥'[n % 2]}{price}" for n, price in enumerate(PRICES)], "a value of its own"),
        (5000 + ITEMS, "a value of its own"),
        ("in stock", "do not tell"),
        (9.99, "do not tell"),
        (np.where(PLACE >= SOLD, "new", None), "do not tell"),
        (None, "holds no"),
    ],
)
def test_a_column_that_adds_nothing_gets_a_warning(values, cause):
    with pytest.warns(w2vcli.W2VWarning, match=f"'x' adds nothing.*{cause}"):
        trained(BASE.assign(x=values))


def test_a_column_of_structs_gets_a_warning():
    BASE.assign(x=[{"group": group} for group in GROUP]).to_parquet("f.parquet")
    with pytest.warns(w2vcli.W2VWarning, match="'x' adds nothing"):
        trained("f.parquet")


def test_odd_titles_do_not_shift_the_words_of_later_titles():
    odd = ["a\nb\r\nc\u2028d", "</s> e &lt;/s&gt;", "!!!", "<b", "[REC]"]
    assert precision(trained(BASE.assign(title=[*odd, *TITLES[len(odd) :]]))) > 0.85


def test_the_command_says_how_each_column_was_read():
    BASE.assign(title=TITLES, price=PRICES, weight=PRICES).to_csv("f.csv", index=False)
    command = "train", write("log.txt", as_text(USERS)), "--features", "f.csv", "-o", "m.w2v"
    said = w2v(*command).err
    assert "as text: 'title'" in said and "as numbers: 'price', 'weight'" in said
    assert w2v_json(*command)["feature_columns"]["size"] == "labels"


@pytest.mark.parametrize(
    ("in_log", "in_table"),
    [("{:03}", "{}"), ("{}", "{:03}"), ("{:03}", "{}.0"), ("{:05}", "{:03}")],
)
def test_ids_match_with_and_without_leading_zeros(in_log, in_table):
    users = [[in_log.format(int(item)) for item in user] for user in USERS]
    table = BASE.assign(item=[in_table.format(item) for item in ITEMS])
    model = w2vcli.train(users, features=table, **OPTIONS)
    assert set(model.words) == {in_log.format(item) for item in ITEMS}


def test_ids_that_differ_only_in_leading_zeros_stay_apart_if_the_table_has_both():
    table = pd.concat([BASE, pd.DataFrame({"item": ["007"], "size": ["size0"]})])
    assert {"7", "007"} <= set(trained(table).words)
