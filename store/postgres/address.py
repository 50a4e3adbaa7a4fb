"""A Postgres connection string, and what may be said about it. The password is never stored or printed."""

import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlencode

from store.base.errors import UdmError
from store.db.store import Store
from store.secrets import MASK

VARIABLE = "UDM_DSN"
META_NAME = "upstream"
_SHOWN_OPTIONS = ("hostaddr", "service", "sslmode", "sslrootcert")
_SECRET_OPTIONS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
_URL = re.compile(r"(?P<place>postgres(?:ql)?://[^/?]*+(?:/[^/?@]*+)?)\?(?P<query>[^@]*+)")
# Prisma's and Supabase's additions. They tune that client's own pool or state the default, and libpq rejects them.
_FOREIGN_OPTION = re.compile(
    r"(?:pgbouncer|connection_limit|pool_timeout|socket_timeout|statement_cache_size|supa|pool_mode)=.*|schema=public"
)
_UNREADABLE = (
    "The Postgres address cannot be read. Write it as postgresql://<user>:<password>@<host>:<port>/<database>, "
    "and in the password write @ as %40, / as %2F, % as %25 and a space as %20."
)


@dataclass(frozen=True)
class Address:
    options: dict[str, str] = field(repr=False)

    @classmethod
    def parse(cls, dsn: str | None, password: str | None = None) -> Self:
        """A URL or key=value string, by default from UDM_DSN. `password` is for one that was typed separately."""
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict

        dsn = (dsn or os.environ.get(VARIABLE) or "").strip()
        if not dsn:
            raise UdmError(f"No Postgres address was given. Give one, or set {VARIABLE}.")
        dsn = _without_foreign_options(dsn)
        try:
            options = {name: str(value) for name, value in conninfo_to_dict(dsn).items()}
        except (Error, ValueError) as error:
            # libpq's own message may quote the password, so only a name after the database's is repeated.
            unknown = re.search(r'invalid URI query parameter: "([A-Za-z_]+)"', str(error))
            if unknown and (url := _URL.fullmatch(dsn)) and f"{unknown[1]}=" in url["query"]:
                advice = "Name a schema with options=-csearch_path%3DNAME." if unknown[1] == "schema" else "Remove it."
                raise UdmError(f"Postgres does not know the option {unknown[1]} in the address. {advice}") from None
            raise UdmError(_UNREADABLE) from None
        if _has_spilled(options) or "\0" in dsn or not options:
            raise UdmError(_UNREADABLE)
        return cls(options | ({"password": password} if password else {}))

    def __str__(self) -> str:
        """A connection string without the password."""
        user, host, port, name = (self.options.get(part, "") for part in ("user", "host", "port", "dbname"))
        query = {option: self.options[option] for option in _SHOWN_OPTIONS if option in self.options}
        place = (f"[{host}]" if ":" in host else quote(host, safe="")) + (f":{port}" if port else "")
        if "," in host + port:
            place, query = "", {"host": host, "port": port} | query
        who = f"{quote(user, safe='')}@" if user else ""
        return f"postgresql://{who}{place}/{quote(name, safe='')}?{urlencode(query, quote_via=quote)}".rstrip("?")

    @property
    def without_password(self) -> str:
        """Unlike `str`, it keeps every other option, such as the schema."""
        kept = {name: value for name, value in self.options.items() if name not in _SECRET_OPTIONS}
        return f"postgresql://?{urlencode(kept, quote_via=quote)}"

    def without_secrets(self, message: str) -> str:
        for secret in filter(None, (*map(self.options.get, _SECRET_OPTIONS), os.environ.get("PGPASSWORD"))):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, message)
        return message


def _without_foreign_options(dsn: str) -> str:
    if not (url := _URL.fullmatch(dsn)):
        return dsn
    options = [option for option in url["query"].split("&") if not _FOREIGN_OPTION.fullmatch(option)]
    return url["place"] + (f"?{'&'.join(options)}" if options else "")


def _has_spilled(options: dict[str, str]) -> bool:
    """An unescaped @ or / in a password makes libpq read the rest of it as the host, port or database."""
    host, port, name = (options.get(part, "") for part in ("host", "port", "dbname"))
    return "@" in host.lstrip("@") or "@" in name or not re.fullmatch(r"[0-9,]*", port)


def last_address(store: Store) -> str | None:
    """Where the last pull or push went, without the password."""
    return store.memory.meta.get(META_NAME)


def change_of_address(store: Store, address: Address) -> list[str]:
    last = last_address(store)
    return [] if last in (None, str(address)) else [f"The last sync was with another address, {last}."]
