"""From text to a cache of word ids: sources -> blocks -> counts -> cache."""
