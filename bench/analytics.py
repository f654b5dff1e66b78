"""The query that turns `wm gen`'s stream into a shop's analytics events.

They are about 400 bytes long and of five kinds, with optional nested objects, arrays of varying
length, nulls, a few escapes and accents, and ISO times. The fields that a job reads come last.
"""

COUNTRIES = "US US US US DE DE GB GB FR IN IN BR JP KR CA AU MX ES IT NL SE PL TR ID NG ZA AR CH"
PAGES = ["/", "/cart", "/account/orders", "/help/returns-and-refunds", "/c/garden/furniture"]
TITLES = ["Home", "Your basket", "Café tables & chairs", 'The 27" monitor guide', "Order history"]
WORDS = ["red", "desk lamp", "usb-c", "running shoes", "gift", "größe 42", "sale", "waterproof"]
AGENTS = [
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/131.0.0.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
    "Shop/8.14.2 (iPhone; iOS 18.1)",
    "okhttp/4.12.0",
]


def _draw(salt: str, below: int) -> str:
    """A number below `below`, which depends only on the event and the salt."""
    return f"(hash(id || ':' || {salt}) % {below})::INTEGER"


def _number(name: str, below: int) -> str:
    return _draw(f"'{name}'", below)


def _pick(name: str, choices: list[str]) -> str:
    return f"{choices}[1 + {_number(name, len(choices))}]"


def _list(name: str, most: int, element: str) -> str:
    """Of up to `most` elements, each of which may use its index `n`."""
    return f"[{element} FOR n IN range({_number(name, most + 1)})]"


def _member(name: str, value: str, percent: int = 100) -> str:
    """Its JSON text, or NULL in the events that lack it."""
    text = f"""'"{name}":' || coalesce(to_json({value})::VARCHAR, 'null')"""
    return f"if({_number('has ' + name, 100)} < {percent}, {text}, NULL)"


def _object(*members: str) -> str:
    return f"('{{' || concat_ws(',', {', '.join(members)}) || '}}')::JSON"


def _time(name: str) -> str:
    microseconds = f"{name} * 1000000 + {_number('milliseconds', 1000)} * 1000"
    return f"strftime(make_timestamp({microseconds}), '%Y-%m-%dT%H:%M:%S.%gZ')"


def _properties() -> dict[str, str]:
    """By kind of event."""
    word = f"{WORDS}[1 + {_draw('n', len(WORDS))}]"
    item = (
        f"{{sku: 'SKU-' || {_draw('n', 100_000)}, quantity: 1 + {_draw('n', 3)},"
        f" price: {_draw('n', 20_000)} / 100}}"
    )
    referrer = f"if({_number('referrer', 3)} = 0, NULL, 'https://search.example.com/?q=' || key)"
    return {
        "page_view": _object(
            _member("path", _pick("path", PAGES)),
            _member("title", _pick("title", TITLES)),
            _member("referrer", referrer),
        ),
        "click": _object(
            _member("element", "'button-' || key"),
            _member("position", f"{{x: {_number('x', 1920)}, y: {_number('y', 1080)}}}", 70),
        ),
        "search": _object(
            _member("query", _pick("query", WORDS)),
            _member("filters", _list("filters", 4, word)),
            _member("results", _number("results", 500)),
        ),
        "add_to_cart": _object(
            _member("sku", f"'SKU-' || {_number('sku', 100_000)}"),
            _member("quantity", f"1 + {_number('quantity', 3)}"),
            _member("from_wishlist", f"{_number('wishlist', 5)} = 0", 50),
        ),
        "purchase": _object(
            _member("order_id", "'o-' || md5(id)[:10]"),
            _member("items", _list("items", 4, item)),
            _member("coupon", "upper(key)", 20),
        ),
    }


def query(events: int) -> str:
    """One column, with a line of JSON for each of the first `events` rows of `base`."""
    properties = _properties()
    kinds = ["page_view"] * 4 + ["click"] * 2 + ["search"] * 2 + ["add_to_cart", "purchase"]
    of_kind = " ".join(f"WHEN '{kind}' THEN {value}" for kind, value in properties.items())
    device = _object(
        _member("os", _pick("os", ["iOS", "Android", "Windows", "macOS", "Linux"])),
        _member("mobile", f"{_number('mobile', 2)} = 0"),
        _member("user_agent", _pick("agent", AGENTS), 50),
    )
    campaign = _object(
        _member("source", _pick("source", ["newsletter", "search", "social"])),
        _member("name", "'spring-' || region", 60),
    )
    line = _object(
        _member("event_id", "md5(id)::UUID"),
        _member("type", "kind"),
        _member("session", """md5("user")[:12]"""),
        _member("properties", f"CASE kind {of_kind} END"),
        _member("device", device, 70),
        _member("campaign", campaign, 25),
        _member("experiments", _list("experiments", 3, f"'exp-' || {_draw('n', 40)}"), 50),
        _member("user", '"user"'),
        _member("country", _pick("country", COUNTRIES.split())),
        _member("amount", "amount * 0.01"),
        _member("ingest_time", _time("ingest_time")),
        _member("event_time", _time("event_time")),
    )
    return f"SELECT {line} FROM (SELECT *, {_pick('kind', kinds)} AS kind FROM base LIMIT {events})"
