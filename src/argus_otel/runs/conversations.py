"""Which earlier call a call with no parent continues."""

from collections import OrderedDict
from collections.abc import Sequence


class _Keys:
    __slots__ = ("latest", "passed", "unanswered")

    def __init__(self) -> None:
        self.latest: Sequence[str] = ()
        self.unanswered = False
        self.passed: list[str] = []


class Conversations:
    """Conversations that have said the same so far share their keys, and each next call moves one of them on."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._keys: OrderedDict[str, _Keys] = OrderedDict()
        self._waiting: dict[str, dict[str, None]] = {}  # those whose latest call leads to the key
        self._passed: dict[str, str] = {}  # one that an earlier call of it led to, for a branch

    def join(self, own_id: str, follows: Sequence[str], leads: Sequence[str], hint: str) -> str:
        """The id of the call's conversation. `hint` is that of the last call in the same context."""
        id = self._find(follows, hint) or own_id
        keys = self._keys.get(id)
        if keys is None:
            keys = self._keys[id] = _Keys()
            if len(self._keys) > self._limit:
                self.forget(next(iter(self._keys)))
        else:
            self._keys.move_to_end(id)
            self.conclude(id)
        keys.latest, keys.unanswered = leads, bool(leads) and leads[0] in follows
        for key in leads:
            self._waiting.setdefault(key, {})[id] = None
        return id

    def conclude(self, id: str) -> None:
        """From now on it is continued only when no other conversation fits."""
        keys = self._keys.get(id)
        if keys is None:
            return
        for key in set(keys.latest):
            waiting = self._waiting[key]
            del waiting[id]
            if not waiting:
                del self._waiting[key]
            if not keys.unanswered:  # that one leads to its retry, and to nothing after that
                self._passed[key] = id
                keys.passed.append(key)
        keys.latest = ()

    def forget(self, id: str) -> None:
        if id not in self._keys:
            return
        self.conclude(id)
        for key in self._keys.pop(id).passed:
            if self._passed.get(key) == id:
                del self._passed[key]

    def _find(self, follows: Sequence[str], hint: str) -> str | None:
        found = None
        for key in follows:
            if waiting := self._waiting.get(key):
                if hint in waiting:
                    return hint
                newest = next(reversed(waiting))
                if found is None or self._keys[newest].unanswered:
                    found = newest
        if found:
            return found
        for key in follows:
            if key in self._passed:
                return hint if hint in self._keys and key in self._keys[hint].passed else self._passed[key]
        return None
