import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """A thread-safe LRU cache. It is bounded because a Hermes gateway runs for months."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, Value] = OrderedDict()

    def get(self, key: str) -> Value | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def get_or_create(self, key: str, make: Callable[[], Value]) -> Value:
        with self._lock:
            if key not in self._entries:
                self._entries[key] = make()
            self._entries.move_to_end(key)
            if len(self._entries) > self._capacity:
                self._entries.popitem(last=False)
            return self._entries[key]

    def remove(self, key: str) -> None:
        with self._lock:
            self._entries.pop(key, None)

    def starting_with(self, prefix: str) -> list[Value]:
        with self._lock:
            return [value for key, value in self._entries.items() if key.startswith(prefix)]
