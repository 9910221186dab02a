"""A read-only list and dict. They compare, print and serialise like the built-in types."""

from typing import Any, NoReturn


def _refuse(*arguments: Any, **keywords: Any) -> NoReturn:
    raise TypeError(
        "a vocabulary's list and index cannot be changed, because the words would stop matching "
        "their vectors; call .copy() and change the copy"
    )


class ReadOnlyList(list[str]):
    """A list that raises TypeError on any change. It is copied and pickled as a plain list."""

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return list, (self.copy(),)


class ReadOnlyDict(dict[str, int]):
    """A dict that raises TypeError on any change. It is copied and pickled as a plain dict."""

    clear = pop = popitem = setdefault = update = _refuse
    __setitem__ = __delitem__ = __ior__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, int]]]:
        return dict, (self.copy(),)
