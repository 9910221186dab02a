"""A list and a dict that cannot be changed. They still compare, print and serialise as usual."""

from typing import Any, NoReturn


def _refuse(*arguments: Any, **keywords: Any) -> NoReturn:
    raise TypeError(
        "this cannot be changed, or words would get other words' vectors; change a .copy() of it"
    )


class ReadOnlyList(list[str]):
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return list, (self.copy(),)


class ReadOnlyDict(dict[str, int]):
    clear = pop = popitem = setdefault = update = _refuse
    __setitem__ = __delitem__ = __ior__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, int]]]:
        return dict, (self.copy(),)
