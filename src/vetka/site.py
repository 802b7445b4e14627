"""One running Vetka: its configuration, its database and its hooks. Every action and read takes it."""

import hashlib
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from vetka.config import Config
from vetka.domain.settings import ALL_TYPES, Settings, SettingsBook
from vetka.domain.targets import TargetKey
from vetka.hooks import Hooks
from vetka.store import site as stored
from vetka.store import targets
from vetka.store.database import Database
from vetka.store.drivers import driver_for
from vetka.store.sql import Tx


class Site:
    def __init__(self, config: Config, hooks: Hooks | None = None) -> None:
        self.config = config
        self.hooks = hooks or Hooks()
        self.db = Database(driver_for(config.database_url, config.data_dir))
        self._book = SettingsBook(-1, {})
        self._parts: dict[Callable[[Site], Any], Any] = {}
        self._parts_lock = threading.RLock()

    @cached_property
    def secret(self) -> bytes:
        key = self.config.secret_key
        if key is None:
            with self.db.peek() as tx:
                key = stored.secret_key(tx)
        return hashlib.sha256(key.encode()).digest()

    def digest(self, purpose: str, *parts: object) -> str:
        """A keyed hash, by which something can be known again without being stored."""
        message = "\0".join((purpose, *map(str, parts))).encode(errors="surrogatepass")
        return hashlib.blake2b(message, key=self.secret, digest_size=16).hexdigest()

    def settings_book(self, tx: Tx, version: int | None = None) -> SettingsBook:
        """The settings as of this transaction. Pass their version if it has been read already."""
        version = stored.settings_version(tx) if version is None else version
        book = self._book
        if book.version != version:
            book = self._book = SettingsBook(version, stored.stored_settings(tx))
        return book

    def settings(self, commentable_type: str = ALL_TYPES) -> Settings:
        """The settings now, for a caller with no transaction."""
        with self.db.peek() as tx:
            return self.settings_book(tx).of(commentable_type)

    def settings_for(self, key: TargetKey) -> Settings:
        """As `settings`, for a thread. Under an old name, it may be of another type than the name says."""
        with self.db.peek() as tx:
            target, version = targets.find_with_settings_version(tx, key)
            return self.settings_book(tx, version).of(target.commentable_type if target else key.type)

    @property
    def last_known_settings(self) -> SettingsBook:
        """For when the database cannot be asked."""
        return self._book

    def part[T](self, make: Callable[[Site], T]) -> T:
        """This site's one `make(site)`: a place for a feature's long-lived state."""
        if make not in self._parts:
            with self._parts_lock:
                if make not in self._parts:
                    self._parts[make] = make(self)
        part: T = self._parts[make]
        return part
