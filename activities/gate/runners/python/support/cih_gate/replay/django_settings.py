"""A module of a Django project can be imported only once its settings are loaded."""

from __future__ import annotations

import base64
import functools
import os
import pickle
import sys
from contextlib import suppress
from typing import Callable


def in_use() -> dict | None:
    """The module of the settings, or else those that a script gave to `configure`."""
    settings = getattr(sys.modules.get("django.conf"), "settings", None)
    if not (settings and settings.configured):
        return None
    if "DJANGO_SETTINGS_MODULE" in os.environ:
        return {"module": os.environ["DJANGO_SETTINGS_MODULE"]}
    holder = settings._wrapped
    # `override_settings` wraps the holder in another.
    while isinstance(holder.default_settings, type(holder)):
        holder = holder.default_settings
    given = {name: value for name, value in vars(holder).items() if name.isupper()}
    with suppress(Exception):
        return {"given": base64.b64encode(pickle.dumps(given)).decode()}
    return None


@functools.lru_cache(None)
def set_up(on_connect: Callable[[], None], module: str = "", given: str = "") -> None:
    """The settings name the real database, and the test database is gone. So none is reached."""
    import django
    from django.conf import settings
    from django.db.backends.base.base import BaseDatabaseWrapper
    from django.test.utils import setup_test_environment

    BaseDatabaseWrapper.connect = lambda _: on_connect()
    if module:
        os.environ["DJANGO_SETTINGS_MODULE"] = module
    elif not settings.configured:
        settings.configure(**pickle.loads(base64.b64decode(given)))
    django.setup()
    setup_test_environment(debug=False)
