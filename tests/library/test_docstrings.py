"""Each public function and method documents its parameters, its result and its errors."""

import inspect
import re
import typing
from functools import cached_property

import pytest

import w2vcli
from w2vcli.api.load import FastTextFile
from w2vcli.api.shared.arguments import SHARED_HELP, documented

# These take arguments, but check none of them, so they need no `Raises:` section.
REFUSE_NOTHING = {"Vocabulary.cut", "Vocabulary.without"}
NEVER_RETURN = {"WordVectors.predict"}


def classes_in(annotation):
    """Yields the package's classes in an annotation such as `list[Pass]`."""
    if isinstance(annotation, type) and annotation.__module__.startswith("w2vcli."):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from classes_in(argument)


def public_members():
    """Returns the exported functions, and the members of every class that is exported or returned.

    The keys are qualified names, such as `WordVectors.save`. Class methods are left out: they are
    the constructors that the library itself uses to build its results.
    """
    # `load` returns a FastTextFile for some files, but its annotation names only the base class.
    pending = [FastTextFile, *(getattr(w2vcli, name) for name in w2vcli.__all__)]
    found = {}
    while pending:
        thing = pending.pop()
        if isinstance(thing, type):
            for owner in (base for base in thing.__mro__ if base.__module__.startswith("w2vcli.")):
                names = (name for name in vars(owner) if name[0] != "_" or name == "__getitem__")
                pending += [getattr(owner, name) for name in names]
        elif isinstance(thing, property | cached_property):
            getter = thing.fget if isinstance(thing, property) else thing.func
            found[getter.__qualname__] = thing
        elif inspect.isfunction(thing) and thing.__qualname__ not in found:
            found[thing.__qualname__] = thing
            pending += classes_in(typing.get_type_hints(thing)["return"])
    return found


MEMBERS = public_members()
FUNCTIONS = sorted(name for name, member in MEMBERS.items() if callable(member))


def sections(function):
    """Returns the text of each section of a docstring, by heading, in the docstring's order."""
    parts = re.split(r"^(\w+):$", inspect.cleandoc(function.__doc__ or ""), flags=re.MULTILINE)
    headings = parts[1::2]
    assert len(set(headings)) == len(headings), "a heading is repeated"
    return dict(zip(headings, parts[2::2], strict=True))


def entries(section):
    """Returns the names that a section describes."""
    return re.findall(r"^    \*{0,2}(\w+): \S", section, flags=re.MULTILINE)


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


def test_the_search_reaches_the_methods_of_returned_objects():
    assert {"train", "TrainedModel.predict", "FastTextFile.predict"} <= set(FUNCTIONS)
    assert {"WordVectors.words", "Pass.joined", "Vocabulary.cut"} <= set(MEMBERS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_parameter_is_described_once(name):
    described = entries(sections(MEMBERS[name]).get("Args", ""))
    assert sorted(described) == sorted(parameters(MEMBERS[name]))


@pytest.mark.parametrize(
    "name", [name for name in FUNCTIONS if hasattr(MEMBERS[name], "__wrapped__")]
)
def test_a_completed_docstring_follows_the_signature_and_is_wrapped(name):
    described = sections(MEMBERS[name])["Args"]
    assert entries(described) == parameters(MEMBERS[name])
    assert max(map(len, described.splitlines())) <= 96  # help() adds four columns.


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_result_is_described(name):
    returns = typing.get_type_hints(MEMBERS[name])["return"] is not type(None)
    described = sections(MEMBERS[name]).get("Returns", "").strip()
    assert bool(described) == (returns and name not in NEVER_RETURN)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_errors_are_described(name):
    if parameters(MEMBERS[name]) and name not in REFUSE_NOTHING:
        assert entries(sections(MEMBERS[name]).get("Raises", ""))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_parameters_are_described_without_flags(name):
    assert re.findall(r"--[a-z-]+", sections(MEMBERS[name]).get("Args", "")) == []


def test_a_default_that_the_signature_cannot_show_is_described():
    described = " ".join(sections(w2vcli.train)["Args"].split())
    assert "start of training. Default: 0.05 for CBOW, 0.025 for skip-gram" in described
    assert "Chinese. Default: the model's tokenizer" in described
    defaults = {
        name: one.default for name, one in inspect.signature(w2vcli.train).parameters.items()
    }
    assert [defaults[name] for name in ("alpha", "sample", "tokenize")] == [
        None,
        1e-3,
        "whitespace",
    ]


@pytest.mark.parametrize("name", ["load", "info", "score_pairs", "score_analogies", "select"])
def test_a_missing_file_raises_the_error_that_is_described(name):
    function = getattr(w2vcli.from_arrays(["a"], [[1.0]]), name, None) or getattr(w2vcli, name)
    with pytest.raises(FileNotFoundError):
        function("missing.txt")
    assert "FileNotFoundError" in entries(sections(function)["Raises"])


def test_the_package_describes_the_errors_for_missing_files():
    assert "`FileNotFoundError`" in w2vcli.__doc__
    with pytest.raises(w2vcli.W2VError):
        w2vcli.train("missing.txt")


def test_each_property_is_described():
    properties = MEMBERS.keys() - set(FUNCTIONS)
    assert sorted(name for name in properties if not MEMBERS[name].__doc__) == []


@pytest.mark.parametrize("own", ["", "\n\nArgs:\n    word: A word."])
@pytest.mark.parametrize("closing", ["Returns", "Raises"])
def test_common_descriptions_are_inserted_before_the_closing_sections(own, closing):
    def function(word, threads): ...

    function.__doc__ = f"Does something.{own}\n\n{closing}:\n    threads: Not a parameter here."
    found = sections(documented()(function))
    assert list(found) == ["Args", closing]
    assert found["Args"].endswith(f"    threads: {SHARED_HELP['threads']}\n\n")
    assert found[closing] == "\n    threads: Not a parameter here."
