import ast
import fcntl
import pty
import re
import struct
import sys
import termios

import pytest

from tests.support import QUICK, ROOT, on_a_terminal, refusal, run, script, w2v, write
from w2vcli.api.shared.progress import Status
from w2vcli.cli.catalog import COMMANDS, with_flags
from w2vcli.config.settings import Settings


@pytest.mark.parametrize(
    "options",
    [
        "--size 0",
        "--window 0",
        "--iter 0",
        "--alpha nan",
        "--alpha 0",
        "--min-alpha 1",
        "--sample -1",
        "--noise-power inf",
        "--negative 0",
        "--negative 0 --objective nce",
        "--threads 0",
        "--encoding rot13",
        "--fixed-normalizer",
        "--tie --objective hs",
        "--tie --unit-input",
        "--objective softmax --exclude-window",
        "--checkpoint-every 5",
        "--checkpoint -",
        "--syncs-per-epoch 3",
        "--binary --format text",
        "-o - --json",
    ],
)
def test_bad_usage_exits_with_2(corpus, options):
    message = refusal("train", corpus, "-o", "v.bin", *options.split(), status=2)
    assert any(word in message for word in options.split() if word.startswith("--"))


def test_help_ends_with_an_example_and_needs_no_numpy():
    for command in ("", *COMMANDS):
        done = run([sys.executable, "-X", "importtime", "-m", "w2vcli"], *command.split(), "--help")
        assert "numpy" not in done.err
        assert f"w2v {command}" in done.out.rpartition("Example:")[2]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_only_flags_as_options(command):
    sections = re.findall(r"^[A-Z].*:\n((?:  .*\n)+)", w2v(command, "--help").out, re.MULTILINE)
    rows = re.findall(r"^  (\S+)", "".join(sections), re.MULTILINE)
    assert "--json" in rows and [row for row in rows if not row.startswith("-")] == []


def help_of(command, flag):
    """Returns a flag's entry in a command's help, with its lines joined."""
    [entry] = re.findall(rf"^  {flag} .*\n(?:   .*\n)*", w2v(command, "--help").out, re.MULTILINE)
    return " ".join(entry.split())


@pytest.mark.parametrize("command", ["train", "build-vocab"])
def test_help_says_that_the_tokenizer_is_chosen_from_the_text(command):
    default = help_of(command, "--tokenize").partition("[default: ")[2]
    assert "prose if the text has punctuation" in default and "otherwise whitespace" in default


def test_help_shows_the_defaults_of_the_contrastive_objective():
    assert "; 1 for the contrastive objective" in help_of("train", "--alpha")
    assert f"{Settings.sample}; 0 for the contrastive objective" in help_of("train", "--sample")


def test_help_spells_settings_as_flags():
    assert "or with --reproducible." in help_of("train", "--seed")
    assert "with --top or --words" in help_of("export", "--buckets")
    assert [command for command in COMMANDS if "`" in w2v(command, "--help").out] == []


def test_the_script_and_the_module_are_one_program():
    assert script("w2v", "--version").out == w2v("--version").out


def test_shell_completion():
    asking = {"_W2V_COMPLETE": "bash_complete", "COMP_WORDS": "w2v train --obj", "COMP_CWORD": "2"}
    assert script("w2v", env=asking).out == "plain,--objective\n"


def test_a_log_gets_a_few_lines_and_quiet_gets_none(corpus):
    command = "train", corpus, "-o", "v.bin", *QUICK, "--iter", 40
    done = w2v(*command)
    assert done.out == "" and "\r" not in done.err and 3 <= done.err.count("\n") <= 13
    assert w2v(*command, "--quiet").err == ""


def test_a_terminal_gets_a_bar_and_a_prompt(corpus, vectors):
    shown = on_a_terminal("train", corpus, "-o", "v.bin", *QUICK, "--iter", 200)
    assert all(part in shown for part in ("\r[#", "words/s", "loss", "left"))
    shown = on_a_terminal("neighbors", vectors, typed=b"t0_0\n")
    assert shown.count("word> ") == 2 and "t0_1" in shown


def test_the_bar_can_be_switched_off(corpus, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")
    shown = on_a_terminal("train", corpus, "-o", "v.bin", *QUICK, "--iter", 200)
    assert "wrote v.bin" in shown and "[#" not in shown


def test_the_bar_is_as_wide_as_stderr(monkeypatch):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    with open(ours, "rb", buffering=0) as screen, open(theirs, "w") as terminal:
        monkeypatch.setattr(sys, "stderr", terminal)
        (status := Status(quiet=False))._draw("x" * 200, 0.5)
        status.clear()
        assert max(map(len, screen.read(4096).split(b"\r"))) == 49


@pytest.mark.parametrize(
    ("module", "extra", "command"),
    [
        ("rjieba", "zh", "build-vocab v.txt -o out --tokenize chinese"),
        ("matplotlib", "plot", "plot v.txt a -o out.png"),
        ("mpi4py", "mpi", "train v.txt -o out --mpi"),
    ],
)
def test_a_missing_extra_names_its_cure(module, extra, command):
    write("v.txt", "a 1 2\n")
    write(f"{module}.py", "raise ImportError('not installed')")  # `python -m` looks here first
    assert f"pip install '.[{extra}]'" in refusal(*command.split())


def test_every_command_reads_vectors_through_the_same_checks(corpus, questions):
    write("cut.txt", "3 2\na 1 2\nb 1 2\n")
    write("saved.txt", "\ufeff猫\t1\t2 \r\nb 2e0 1\r\nc 1 0\r\nd 0 1\r\n\r\n")
    for command in (
        "export {} -o out.bin",
        "info {}",
        "neighbors {} 猫",
        "analogy {} 猫 b c",
        "similarity {} 猫 b",
        "cluster {} --classes 2 -o out",
        "plot {} 猫 -o out.svg",
    ):
        assert "promises 3 rows, but 2" in refusal(*command.format("cut.txt").split())
        w2v(*command.format("saved.txt").split())
    assert "promises 3" in refusal("train", corpus, "--from", "cut.txt", "-o", "out.bin")
    assert "No such file" in refusal("analogy", "nowhere.bin", "--questions", questions)


def test_errors_spell_settings_as_flags_and_leave_the_users_words_alone():
    assert with_flags("use `tokenize='words'`, `sample=0` (`from_`), `epochs` or `n`") == (
        "use --tokenize words, --sample 0 (--from), --iter or -n"
    )
    assert with_flags(found := "found '`size`' in 'call `foo` now'") == found


def test_every_setting_that_a_message_names_is_a_flag():
    for path in (ROOT / "w2vcli").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            called = getattr(node, "func", None)
            if getattr(called, "id", "") in ("W2VError", "SettingsError", "warn"):
                for name in re.findall(r"`([a-z_]+)[`=]", message := ast.unparse(node)):
                    assert with_flags(f"`{name}`").startswith("-"), message
                assert "cli" in path.parts or not re.search(r"--(?!bind|cpus)[a-z]", message), (
                    message
                )
