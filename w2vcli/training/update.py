"""Chooses how a run updates its weights: by tiles or by blocks. docs/kernels.md compares them."""

import numpy as np

from w2vcli._native.train.kernel import WIDEST_TILE_WINDOW, chosen
from w2vcli._native.train.tile_plan import MOST_CBOW_NOISE
from w2vcli.config.settings import Settings
from w2vcli.errors import SettingsError
from w2vcli.model.model import Model
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.distributions import kept_shares, noise_distribution, usual_sharing
from w2vcli.training.job import Job

# Tiles can train outside these bounds, but blocks are then more accurate or more stable.
FEWEST_WORDS = 10_000
LARGEST_SHARE = 0.15  # No word has more than this share of the kept tokens, or of the noise.
# The most frequent word gets the change of every window that it is in. It overshoots
# where alpha * window * its share is higher than this.
LARGEST_STEP = 0.06
USUAL_RATES = (0.005, 0.125)
USUAL_EARLIER_VALUES = (1 / 16, 32)
# Tiles cannot train outside these.
LARGEST_SIZE = 2048  # The first values of a longer vector would be rounded to nearly nothing.
LARGEST_VALUE = 200
HIGHEST_RATE = 0.49


def choose_update(job: Job, text: Vocabulary, resumed: Model | None) -> str:
    """Returns "tiles" or "blocks". `text` has the corpus's counts."""
    asked = resumed.update if resumed else job.update
    if asked == "tiles":
        require_tiles_possible(job)
    if asked:
        return asked
    suits_tiles = (
        not _obstacle_to_tiles(job)
        and np.count_nonzero(text.counts) >= FEWEST_WORDS
        and not _has_too_frequent_word(job.settings, text)
        and USUAL_RATES[0] <= job.settings.alpha <= USUAL_RATES[1]
        and (job.earlier is None or _earlier_suits_tiles(job))
        # In plain C, tiles are far slower than blocks. They still give every CPU's bytes.
        and (chosen().name != "portable" or job.reproducible)
    )
    return "tiles" if suits_tiles else "blocks"


def require_tiles_possible(job: Job) -> None:
    if obstacle := _obstacle_to_tiles(job):
        raise SettingsError(f"`update='tiles'` cannot be combined with {obstacle}")


def _obstacle_to_tiles(job: Job) -> str | None:
    """Names what the tile update cannot do for this job, if there is anything."""
    settings = job.settings
    obstacles = {
        f"`objective={settings.objective!r}`": settings.uses_tree or not settings.traits.learns_pmi,
        "`next_epochs`": settings.next_epochs > 0,
        "`tie`": settings.tie,
        "`unit_input`": settings.unit_input,
        "`exclude_window`": settings.exclude_window,
        "`noise_sharing`": not (job.chooses_sharing or job.inherits_sharing),
        f"a `window` above {WIDEST_TILE_WINDOW}": settings.window > WIDEST_TILE_WINDOW,
        f"CBOW with `negative` above {MOST_CBOW_NOISE}": (
            settings.cbow and settings.negative > MOST_CBOW_NOISE
        ),
        f"a `size` above {LARGEST_SIZE}": settings.size > LARGEST_SIZE,
        f"an `alpha` above {HIGHEST_RATE}": settings.alpha > HIGHEST_RATE,
    }
    obstacle = next((name for name, applies in obstacles.items() if applies), None)
    if not obstacle and _largest_earlier_value(job) > LARGEST_VALUE:
        return f"values above {LARGEST_VALUE} in `from_`"
    return obstacle


def _has_too_frequent_word(settings: Settings, text: Vocabulary) -> bool:
    kept = kept_shares(text, settings.sample)
    share = float(kept.max() / kept.sum())
    noise = float(noise_distribution(text.counts, settings.noise_power).max())
    step = settings.alpha * settings.window * (1 + settings.fixed_window) * share
    return max(share, noise) > LARGEST_SHARE or step > LARGEST_STEP


def _earlier_suits_tiles(job: Job) -> bool:
    earlier = job.earlier
    if isinstance(earlier, Model) and earlier.update == "blocks":
        usual = usual_sharing(earlier.settings, earlier.vocabulary.counts)
        if earlier.settings.noise_sharing != usual:  # It was given, and is inherited.
            return False
    return USUAL_EARLIER_VALUES[0] <= _largest_earlier_value(job) <= USUAL_EARLIER_VALUES[1]


def _largest_earlier_value(job: Job) -> float:
    if job.earlier is None:
        return 0
    earlier = job.earlier
    matrices = earlier.matrices().values() if isinstance(earlier, Model) else [earlier.matrix]
    return float(max(max(matrix.max(), -matrix.min()) for matrix in matrices))
