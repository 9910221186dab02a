"""A checkpoint is a model file that also says which run it belongs to, and how far that came."""

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from w2vcli.basics.arrays import row_blocks
from w2vcli.config.reading import Reading, options_marked
from w2vcli.errors import W2VError
from w2vcli.formats.load import load
from w2vcli.formats.save import Output, save_model
from w2vcli.model.model import Model
from w2vcli.model.vocabulary import encode_word
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.trainer import Position, require_sound
from w2vcli.training.job import EpochRecord, Job
from w2vcli.training.mpi.merge_plan import count_tiers
from w2vcli.training.mpi.team import Team
from w2vcli.training.words import Words

OPTION_NAMES = {"epochs": "`iter`", "cbow": "`cbow` (or `skip_gram`)"}
# Checkpoints that do not store their cuts used these constants for pieces and merges.
_FIRST_PIECES = (1 << 16, 64, 1 << 16, 2e9)
_FIRST_ROUNDS = (10_000, 5)
# A checkpoint that is older than these options ran with these values.
_BEFORE_THEY_EXISTED = {
    "subwords": None,
    "reproducible": False,
    "matrix": "in",
    "hold_out_last": False,
    "update": "blocks",
    "next_epochs": 0,
    "graph": False,
}


class Checkpoint:
    def __init__(self, path: str, job: Job, ranks: int, syncs_per_epoch: int) -> None:
        """Loads the file if there is one, and refuses other settings before any text is read."""
        self._path = path
        self.reading = job.reading
        self._options = {
            **dataclasses.asdict(job.settings),
            **job.reading.described(),
            "min_count": job.min_count,
            "max_vocab": job.max_vocab,
            "freeze": job.freeze,
            "reproducible": job.reproducible,
            "syncs_per_epoch": syncs_per_epoch,
        }
        if job.update:
            self._options["update"] = job.update
        if job.chooses_sharing:  # The checkpoint's own value holds.
            del self._options["noise_sharing"]
        self._inputs: dict[str, object] = {"ranks": ranks, "from": _earlier_digest(job)}
        self.model: Model | None = None
        self._state: dict[str, Any] = {}
        self._cuts: dict[str, Any] = {}
        if os.path.exists(path):
            self.model = load(path).model
            if not self.model or not self.model.checkpoint:
                raise W2VError(
                    f"{path} is not a checkpoint; name another file, or go on from it with `from_`"
                )
            self._state = self.model.checkpoint
            self.model.checkpoint = None
            self.reading = job.reading.split_like(self.model.reading, leeway=None)
            self._options |= self.reading.described()
            self._refuse_differences()

    def identify(self, reading: Reading, words: Words, digests: list[int]) -> None:
        """Ties the checkpoint to the text, once that has been read."""
        self._options |= reading.described()
        vocabulary = hashlib.sha256(encode_word("\n".join(words.stored.words)))
        vocabulary.update(np.append(words.sampled.counts, words.sampled.lines).tobytes())
        self._inputs |= {"corpus": [words.tokens, *digests], "vocabulary": vocabulary.hexdigest()}
        self._refuse_differences()

    def keep_cuts(self, schedule: Schedule, team: Team, tokens: int) -> None:
        """Makes a resumed run cut its pieces and rounds as before, since a position counts them."""
        if "cuts" in self._state:
            cuts = self._state["cuts"][team.rank]
        else:
            lengths = [schedule.piece_length, schedule.chunk_pieces, schedule.lanes, schedule.parts]
            if schedule.slices > 1:
                lengths.append(schedule.slices)
            bounds = _FIRST_ROUNDS if self._state else ()
            is_cbow = bool(self._options["cbow"])
            cuts = {
                "length": schedule.length,
                "pieces": schedule.lengths(*_FIRST_PIECES) if self._state else lengths,
                "tiers": count_tiers(team.syncs_per_epoch, tokens // team.size, is_cbow, *bounds),
                "syncs": team.syncs_per_epoch,
            }
        if cuts["length"] != schedule.length:
            raise W2VError(
                f"the checkpoint {self._path} is from a w2v that dealt the text to its ranks in "
                "another way; finish the run with that one, or go on from it with `from_`"
            )
        schedule.cut(*cuts["pieces"])
        team.tiers = cuts["tiers"]
        team.syncs_per_epoch = cuts.get("syncs", team.syncs_per_epoch)
        self._cuts = {"cuts": team.gather(cuts)}

    def position(self, rank: int) -> Position:
        return Position(**self._state["positions"][rank]) if self._state else Position()

    def bits(self, rank: int) -> int | None:
        """Returns the fraction bits of this rank's weights, if they were in fixed point."""
        return int(self._state["bits"][rank]) if "bits" in self._state else None

    def records(self) -> list[EpochRecord]:
        return [EpochRecord(**record) for record in self._state.get("log", [])]

    def save(
        self,
        model: Model,
        positions: list[Position],
        records: list[EpochRecord],
        bits: Sequence[int] = (),
    ) -> None:
        require_sound(model)
        chosen = {"noise_sharing": model.settings.noise_sharing, "update": model.update}
        options = self._options | chosen
        if self._state and "update" not in self._state["options"]:
            del options["update"]  # Its absence marks a run that a past release began.
        state: dict[str, Any] = {
            "options": options,
            "inputs": self._inputs,
            "positions": list(map(dataclasses.asdict, positions)),
            "log": [record.stored() for record in records],
            **self._cuts,
        }
        if any(bits):
            state["bits"] = bits
        save_model(Output(self._path, "model"), dataclasses.replace(model, checkpoint=state))

    def _refuse_differences(self) -> None:
        if not self._state:
            return
        # A corpus option is stored only when it is used, on both sides.
        unused = dict.fromkeys(options_marked("stored"))
        options = unused | _BEFORE_THEY_EXISTED | self._state["options"]
        if not options["order_format"] and self.reading.order_format == "text":
            options["order_format"] = "text"  # It was the default, and the text's digest checks it.
        inputs = self._state["inputs"]
        differences = [
            f"{OPTION_NAMES.get(name, f'`{name}`')} was {was}, is now {now}"
            for name, now in (unused | self._options).items()
            if (was := options.get(name, now)) != now
        ]
        for name, difference in (
            ("ranks", f"it had {inputs['ranks']} rank(s), not {self._inputs['ranks']}"),
            ("from", "it went on from other vectors (`from_`)"),
            ("corpus", "it was trained on another corpus"),
            ("vocabulary", "it has another vocabulary, from another corpus or `vocab`"),
        ):
            if self._inputs.get(name, inputs[name]) != inputs[name]:
                differences.append(difference)
                break
        if differences:
            raise W2VError(
                f"the checkpoint {self._path} belongs to another run: {'; '.join(differences)}. "
                "Repeat that run's command, or delete the checkpoint to start again"
            )


def _earlier_digest(job: Job) -> str | None:
    if job.earlier is None:
        return None
    matrix = job.earlier.inputs if isinstance(job.earlier, Model) else job.earlier.matrix
    digest = hashlib.sha256()
    for rows in row_blocks(*matrix.shape):
        digest.update(matrix[rows].tobytes())
    return digest.hexdigest()


# What the presets that have changed meant in the second release.
_BOTH = {"cbow": True, "noise_sharing": 16, "sample": 4e-05, "subwords": "5-5", "matrix": "sum"}
_RELEASED_PRESETS: dict[str, dict[str, Any]] = {
    "fast": {"size": 64, "window": 8, "negative": 11, "epochs": 2, "alpha": 0.15, **_BOTH},
    "best": {"size": 192, "window": 10, "negative": 17, "epochs": 10, "alpha": 0.065, **_BOTH}
    | {"noise_power": 0.5},
    "items": {"cbow": False, "size": 64, "window": 12, "negative": 40, "noise_sharing": 1}
    | {"sample": 0, "epochs": 30, "alpha": 0.05, "min_count": 1},
}


def preset_of_checkpoint(name: Any, path: Any) -> dict[str, Any] | None:
    """Returns a preset's old options, if the checkpoint at `path` was begun with them."""
    has_changed = isinstance(name, str) and name in _RELEASED_PRESETS
    return _RELEASED_PRESETS[name] if has_changed and is_released_checkpoint(path) else None


def is_released_checkpoint(path: Any) -> bool:
    """Returns whether `path` is a checkpoint that was begun by one of the first two releases."""
    model = path and os.path.exists(path) and load(os.fspath(path)).model
    return bool(model and model.checkpoint and "update" not in model.checkpoint["options"])
