"""Chooses how a run updates its weights: by tiles or by blocks. docs/methods.md compares them."""

import numpy as np

from w2vcli._native.train.kernel import WIDEST_TILE_WINDOW, chosen
from w2vcli._native.train.tile_plan import MOST_CBOW_NOISE
from w2vcli.config.settings import HIGHEST_SCALED_RATE, Settings
from w2vcli.errors import SettingsError
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.distributions import kept_shares, noise_distribution
from w2vcli.training.engine.updates import BLOCKS, BY_NAME, TILES, Update
from w2vcli.training.request import Request

# Tiles can train outside these bounds, but blocks are then more accurate or more stable.
FEWEST_WORDS = 10_000
LARGEST_SHARE = 0.15  # No word has more than this share of the kept tokens, or of the noise.
# The most frequent word gets an update from every window that it is in. Those updates overshoot if
# alpha * window * the word's share of the kept tokens is higher than this.
LARGEST_STEP = 0.06
USUAL_RATES = (0.005, 0.125)
USUAL_EARLIER_VALUES = (1 / 16, 32)  # The range for the largest magnitude in the earlier vectors.
# In skip-gram with hierarchical softmax, most of a tile's scores have the weight zero. Tiles are
# still faster than blocks if the window is at least TREE_WINDOW, and a CPU register holds at least
# TREE_REGISTER 16-bit values.
TREE_WINDOW, TREE_REGISTER = 3, 32
# Tiles cannot train at all beyond the following limits.
LARGEST_SIZE = 2048  # The initial values of a longer vector would be rounded to nearly zero.
LARGEST_VALUE = 200  # The largest magnitude in the earlier vectors.
HIGHEST_RATES = {"sgd": 0.49, "scaled": HIGHEST_SCALED_RATE}


def choose_update(request: Request, settings: Settings, text: Vocabulary) -> Update:
    """Returns the update that the user asked for, or else the update that suits the run.

    Args:
        request: The checked options.
        settings: The final settings, with the defaults that depend on the corpus.
        text: The counts of the model's words in the corpus.
    """
    if request.options.update:
        return BY_NAME[request.options.update]
    start = request.start
    low, high = USUAL_EARLIER_VALUES
    suits_tiles = (
        not _obstacle_to_tiles(request)
        and np.count_nonzero(text.counts) >= FEWEST_WORDS
        and not _has_too_frequent_word(settings, text)
        and USUAL_RATES[0] <= settings.alpha <= USUAL_RATES[1]
        and (not start.words or low <= start.largest_value <= high)
        and not start.has_given_sharing
        and _are_tiles_faster(settings, request.options.reproducible)
    )
    return TILES if suits_tiles else BLOCKS


def check_update(request: Request) -> None:
    """Checks, before the corpus is read, that the kernel and the update can be used.

    Raises:
        W2VError: The kernel that was asked for is not available.
        SettingsError: `update='tiles'` is combined with a setting that tiles do not support.
    """
    chosen()
    if request.options.update == TILES.name and (obstacle := _obstacle_to_tiles(request)):
        raise SettingsError(f"`update='tiles'` cannot be combined with {obstacle}")


def _obstacle_to_tiles(request: Request) -> str | None:
    """Describes the first part of the request that rules tiles out, or returns None."""
    settings, options = request.settings, request.options
    highest = HIGHEST_RATES[settings.optimizer]
    obstacles = {
        f"`objective={settings.objective!r}`": not (settings.traits.noise or settings.traits.tree),
        "hierarchical softmax and `from_`": settings.traits.tree and bool(request.start.words),
        "`next_epochs`": settings.next_epochs > 0,
        # A new directed run never uses tiles. But a checkpoint from an older version of w2v may,
        # and that run can resume. `update` then comes from the checkpoint, and not from the user.
        "`directed`": settings.directed and ("update" in request.given or not options.update),
        "`tie`": settings.tie,
        "`unit_input`": settings.unit_input,
        "`exclude_window`": settings.exclude_window,
        "`noise_sharing`": "noise_sharing" in request.chosen,
        f"a `window` above {WIDEST_TILE_WINDOW}": settings.window > WIDEST_TILE_WINDOW,
        f"CBOW with `negative` above {MOST_CBOW_NOISE}": (
            settings.cbow and settings.negative > MOST_CBOW_NOISE
        ),
        f"a `size` above {LARGEST_SIZE}": settings.size > LARGEST_SIZE,
        f"an `alpha` above {highest}": settings.alpha > highest,
        f"values above {LARGEST_VALUE} in `from_`": request.start.largest_value > LARGEST_VALUE,
    }
    return next((name for name, applies in obstacles.items() if applies), None)


def _are_tiles_faster(settings: Settings, reproducible: bool) -> bool:
    """Returns whether tiles are faster than blocks with these settings on this CPU.

    A reproducible run must give the same bytes on every CPU, so its choice ignores the CPU.
    """
    kernel = chosen()
    if settings.traits.tree and not settings.cbow:
        has_wide_registers = kernel.tile_width >= TREE_REGISTER
        return settings.window >= TREE_WINDOW and (has_wide_registers or reproducible)
    return kernel.name != "portable" or reproducible


def _has_too_frequent_word(settings: Settings, text: Vocabulary) -> bool:
    kept = kept_shares(text, settings.sample)
    share = float(kept.max() / kept.sum())
    noise = float(noise_distribution(text.counts, settings.noise_power).max())
    step = settings.alpha * settings.window * (1 + settings.fixed_window) * share
    return max(share, noise) > LARGEST_SHARE or step > LARGEST_STEP
