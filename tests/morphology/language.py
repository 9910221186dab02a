"""A made-up language, in which a word's vector is its meaning plus its form plus noise."""

import random

import numpy as np

import w2vcli

ENDINGS = ["", "s", "ed", "ing"]
SIZE = 64


def stems(count, letters="bdfghklmnprstvz", vowels="aeiou"):
    chance, found = random.Random(0), {}
    while len(found) < count:
        syllables = (chance.choice(letters) + chance.choice(vowels) for _ in range(3))
        found["".join(syllables) + chance.choice(letters)] = None
    return list(found)


STEMS = stems(300)
UMLAUTS = {stem: stem.replace("a", "ä", 1) + "er" for stem in STEMS[:99] if "a" in stem}
IRREGULAR = {stem: stem[0] + stem[:0:-1] for stem in STEMS[100:110]}  # in place of -ed
FALSE_FRIENDS = {stem: stem + "ing" for stem in STEMS[110:120]}  # These have their own meanings.
PREFIXED = {stem: "un" + stem for stem in STEMS[120:170]}


def language(noise=0.8, alphabet=None):
    """Returns noisy vectors, and the same words' vectors without the noise."""
    draw = np.random.default_rng(0).normal
    forms = {name: draw(0, 0.5, SIZE) for name in [*ENDINGS, "er", "un"]}
    clean = {}
    for stem in STEMS:
        meaning = draw(0, 1, SIZE)
        own = {ending: stem + ending for ending in ENDINGS}
        for form, words in (("er", UMLAUTS), ("ed", IRREGULAR), ("un", PREFIXED)):
            own |= {form: words[stem]} if stem in words else {}
        clean |= {word: meaning + forms[form] for form, word in own.items()}
    clean |= {word: draw(0, 1.1, SIZE) for word in FALSE_FRIENDS.values()}
    clean |= {f"item{number}": draw(0, 1.1, SIZE) for number in range(50)}
    words = [word.translate(alphabet or {}) for word in clean]
    matrix, counts = np.array(list(clean.values())), np.full(len(words), 200)
    noisy = matrix + draw(0, noise, matrix.shape)
    return (w2vcli.from_arrays(words, rows, counts) for rows in (noisy, matrix))


def text(lines=12_000, some=slice(60)):
    """Each word stands among the markers of its meaning and of its form."""
    chance, found = random.Random(0), []
    numbers = range(len(STEMS))[some]
    for number, form in ((chance.choice(numbers), chance.randrange(4)) for _ in range(lines)):
        a, b, c = (chance.randrange(3) for _ in range(3))
        found.append(f"t{number}_{a} r{form}_{b} {STEMS[number]}{ENDINGS[form]} t{number}_{c}\n")
    return "".join(found)
