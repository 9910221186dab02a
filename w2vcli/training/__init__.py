"""From a cache of ids to a model. `run` ties the other modules together."""
