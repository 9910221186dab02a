"""Saves and resumes checkpoints.

A checkpoint is a model file that also records the run's options, digests of the run's inputs, and
the position that training has reached. Only a run with the same options and inputs may resume from
the checkpoint.
"""

import hashlib
import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from w2vcli.config.options import options_of
from w2vcli.config.presets import DIRECTED_DEFAULTS, GRAPH_DEFAULTS
from w2vcli.config.reading import Reading
from w2vcli.config.settings import Settings
from w2vcli.errors import W2VError
from w2vcli.files.outputs import write_file
from w2vcli.formats import model_file
from w2vcli.formats.load import load
from w2vcli.model.model import Model
from w2vcli.model.vocabulary import encode_word
from w2vcli.training.engine.columns import ColumnScaler
from w2vcli.training.engine.distributions import Distributions
from w2vcli.training.engine.schedule import Cuts, Schedule, plain_cuts
from w2vcli.training.engine.trainer import Position
from w2vcli.training.engine.updates import Update
from w2vcli.training.engine.weights import require_sound
from w2vcli.training.listener import EpochRecord
from w2vcli.training.mpi.merge_plan import MergePlan, count_tiers
from w2vcli.training.mpi.team import Team
from w2vcli.training.request import Request
from w2vcli.training.text import Text
from w2vcli.training.tiles_or_blocks import check_update

SETTINGS = options_of(Settings)
RUN_OPTIONS = ("max_vocab", "freeze", "reproducible", "syncs_per_epoch", "update")
# The saved run may have chosen these options automatically. A resumed run keeps the saved values,
# and compares one of these options only if the user gives it.
KEPT = ("optimizer", "noise_sharing", "update", "tokenize", "paragraphs", "syncs_per_epoch")
OPTION_NAMES = {"epochs": "`iter`", "cbow": "`cbow` (or `skip_gram`)"}
# A checkpoint of format version 1 does not store how its run cut the corpus into pieces (the
# `Cuts`), or how many partial MPI merges the run made (the tiers of the `MergePlan`). These bounds
# make `plain_cuts` and `count_tiers` return the values that such a run used.
_FIRST_PIECES = (1 << 16, 64, 1 << 16, 2e9)
_FIRST_ROUNDS = (10_000, 5)


class Checkpoint:
    """A run's checkpoint file, from which the run resumes if the file exists.

    Call `resumed` before the corpus is read, and `fit` afterwards. Both methods check that an
    existing file belongs to the same run, and collect the state that `save` writes.
    """

    def __init__(self, path: str, given: Collection[str], ranks: int) -> None:
        """Loads the file at `path`, if the file exists.

        Args:
            path: The checkpoint file.
            given: The names of the options that the user has given explicitly.
            ranks: The number of MPI ranks, or 1 without MPI.

        Raises:
            W2VError: The file cannot be loaded, or is not a checkpoint.
        """
        self.path = path
        self.model: Model | None = None  # The saved weights, or None if the run starts afresh.
        self._given = set(given)
        self._saved: dict[str, Any] = {}
        self._state: dict[str, Any] = {"inputs": {"ranks": ranks}}
        if os.path.exists(path):
            self.model = load(path).model
            if not self.model or not self.model.checkpoint:
                raise W2VError(
                    f"{path} is not a checkpoint; name another file, or use `from_` to continue "
                    "training from this file"
                )
            self._saved, self.model.checkpoint = self.model.checkpoint, None

    def resumed(self, request: Request) -> Request:
        """Returns the request with the saved run's settings, or unchanged if nothing is saved.

        Raises:
            W2VError: The saved run had other options, another number of ranks, or other vectors in
                `from_`.
        """
        self._state["inputs"]["from"] = request.start.digest()
        if self.model:
            was = {"reproducible": False, **self._saved["options"], "update": self.model.update}
            was = asdict(Settings.of_stored({})) | was
            self._refuse(self._changed_options(was, _options_of(request)))
            request = replace(
                request,
                settings=Settings(**{name: was[name] for name in SETTINGS}),
                reading=request.reading.split_like(self.model.reading, leeway=None),
                options=replace(request.options, min_count=was["min_count"], update=was["update"]),
            )
            check_update(request)
            settled, adapts = frozenset(SETTINGS), self._saved.get("adapts", False)
            request = replace(request, chosen=settled, given=settled, adapts=adapts)
        self._state["adapts"] = request.adapts
        self._state["options"] = _options_of(request)
        return request

    def fit(
        self,
        text: Text,
        update: Update,
        schedule: Schedule,
        merges: MergePlan,
        distributions: Distributions,
        team: Team,
    ) -> tuple[Schedule, MergePlan]:
        """Records the corpus and the vocabulary, and checks them against the saved run's.

        Returns:
            The schedule and the merge plan to train with. A resumed run gets the saved run's
            division into pieces and rounds, because the saved position counts those pieces and
            rounds. A new run gets `schedule` and `merges` unchanged.

        Raises:
            W2VError: The saved run had another corpus, another vocabulary or other features, or
                divided the corpus among the ranks differently.
        """
        words, settings = text.words, schedule.settings
        vocabulary = hashlib.sha256(encode_word("\n".join(words.stored.words)))
        vocabulary.update(np.append(words.sampled.counts, words.sampled.lines).tobytes())
        self._state["inputs"]["corpus"] = [words.tokens, *text.digests]
        self._state["inputs"]["vocabulary"] = vocabulary.hexdigest()
        self._state["inputs"]["features"] = text.features and text.features.digest
        self._state["options"] |= asdict(settings) | text.reading.described()
        self._state["options"]["update"] = update.name
        self._refuse([])
        if self._saved:
            first: dict[str, Any] = {
                "length": schedule.length,
                "pieces": plain_cuts(
                    settings, schedule.length, distributions.mean_outputs, *_FIRST_PIECES
                ),
                "tiers": count_tiers(merges.syncs, words.tokens // team.size, *_FIRST_ROUNDS),
            }
            saved = self._saved["cuts"][team.rank] if "cuts" in self._saved else first
            if saved["length"] != schedule.length:
                raise W2VError(
                    f"the checkpoint {self.path} is from a version of w2v that divided the corpus "
                    "among the ranks differently; finish the run with that version, or use `from_` "
                    "to continue training from the checkpoint"
                )
            schedule = replace(schedule, cuts=Cuts(*saved["pieces"]))
            tiers = saved["tiers"] if team.size > 1 and settings.cbow else 0
            syncs = saved.get("syncs", merges.syncs)
            merges = MergePlan(syncs, tiers, team.size)
        cuts = {"length": schedule.length, "pieces": schedule.cuts}
        self._state["cuts"] = team.gather(cuts | {"tiers": merges.tiers, "syncs": merges.syncs})
        return schedule, merges

    def position(self, rank: int) -> Position:
        """Returns the position at which this rank resumes, or the start if nothing is saved."""
        return Position(**self._saved["positions"][rank]) if self._saved else Position()

    def bits(self, rank: int) -> int | None:
        """Returns the number of fraction bits in this rank's saved weights.

        The result is 0 for float32 weights, and None if no number is saved.
        """
        return int(self._saved["bits"][rank]) if "bits" in self._saved else None

    def columns(self) -> dict[str, Any]:
        """Returns the saved state of the `ColumnScaler`."""
        return dict(self._saved["columns"])

    def records(self) -> list[EpochRecord]:
        """Returns the records of the epochs that the saved run has finished."""
        return [EpochRecord(**record) for record in self._saved.get("log", [])]

    def save(
        self,
        model: Model,
        positions: list[Position],
        records: list[EpochRecord],
        bits: Sequence[int],
        scaler: ColumnScaler | None,
    ) -> None:
        """Writes the checkpoint file atomically.

        Args:
            model: The model, with its current weights.
            positions: Each rank's position in the run.
            records: The records of the finished epochs.
            bits: The number of fraction bits in each rank's weights.
            scaler: The scaled optimizer's column scaler, if the run has one.

        Raises:
            W2VError: Training has diverged, or the file cannot be written.
        """
        require_sound(model)
        state = self._state | {"given": sorted(self._given), "bits": bits}
        state |= {"positions": list(map(asdict, positions)), "log": [r.stored() for r in records]}
        state |= {"columns": scaler.state()} if scaler else {}
        write_file(self.path, model_file.encode(replace(model, checkpoint=state)))

    def _changed_options(self, was: dict[str, Any], now: dict[str, Any]) -> list[str]:
        """Describes each option whose value differs between the saved run and this run.

        A setting that the user gave in neither run is ignored, because its default may differ
        between versions of w2v.
        """
        # A checkpoint from before version 0.3 does not record which options were given. If that run
        # had a preset, its other settings are assumed to come from the preset, and so are compared
        # only if this run gives them.
        assumed = {"preset"} if was["preset"] else SETTINGS.keys() - {"alpha", "min_alpha"}
        if was["graph"]:
            assumed = assumed - {*GRAPH_DEFAULTS.options, *DIRECTED_DEFAULTS}
        given_then = self._saved.get("given", assumed)
        defaulted = {*SETTINGS, "min_count"}.difference(given_then)
        ignored = defaulted.union(KEPT) - self._given
        if now["order_format"] == "text" and not was.get("order_format"):
            # A saved run without an `order_format` sorted as text by default. The corpus's digest
            # detects any change of order.
            ignored.add("order_format")
        self._given.update(given_then)
        return [
            f"{OPTION_NAMES.get(name, f'`{name}`')} was {was.get(name)}, is now {value}"
            for name, value in now.items()
            if name not in ignored and was.get(name) != value
        ]

    def _refuse(self, differences: list[str]) -> None:
        """Raises W2VError if there are `differences`, or if an input differs from the saved run's.

        Only the inputs that have been recorded so far are compared, and the message names only the
        first input that differs.
        """
        if not self._saved:
            return
        was, now = self._saved["inputs"], self._state["inputs"]
        inputs = {
            "ranks": f"it had {was['ranks']} rank(s), not {now['ranks']}",
            "from": "it started from other vectors (`from_`)",
            "corpus": "it was trained on another corpus",
            "vocabulary": "it has another vocabulary, from another corpus or `vocab`",
            "features": "it had other `features`",
        }
        differences += [inputs[name] for name in now if now[name] != was.get(name)][:1]
        if differences:
            raise W2VError(
                f"the checkpoint {self.path} belongs to another run: {'; '.join(differences)}. "
                "Repeat that run's command, or delete the checkpoint to start again"
            )


def _options_of(request: Request) -> dict[str, Any]:
    """Returns the options that must match when a run resumes. An unused corpus option is None."""
    reading = dict.fromkeys(options_of(Reading, "stored")) | request.reading.described()
    run = {name: getattr(request.options, name) for name in RUN_OPTIONS}
    return asdict(request.settings) | reading | run | {"min_count": request.min_count}
