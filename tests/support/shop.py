"""A small shop's tables, clean and with the faults that real ones have, for the audit's tests."""

import random
from datetime import date, datetime, timedelta

_DAY = date(2025, 1, 1)


def _tables():
    draw = random.Random(7)
    customers = [
        {"customer": n, "name": f"c{n}", "segment": "abc"[n % 3], "credit": 100 + n, "email": f"c{n}@x.org"}
        for n in range(40)
    ]
    orders = [
        {
            "id": n,
            "customer": (customer := draw.randrange(34)),
            "email": f"c{customer}@x.org",
            "amount": 10 + n % 7,
            "shipping": 3,
            "status": ["paid", "open", "void"][n % 3],
            "day": _DAY + timedelta(n % 10),
            "at": datetime(2025, 1, 1 + n % 10, n % 23 + 1),
            "zip": f"{n % 5:05}",
            "price": str(n),
            "note": f"2025-01-{1 + n % 9:02}",
        }
        for n in range(120)
    ]
    lines = [
        {"id": n, "line": k, "sku": (n + k) % 12, "qty": 1 + k} for n in range(120) for k in range(1 + n % 4)
    ]
    return {
        "orders": orders,
        "customers": customers,
        "lines": lines,
        "products": [{"sku": n, "kind": "xy"[n % 2], "cost": 2 + n} for n in range(15)],
        "tags": [{"sku": n, "tag": tag} for n in range(15) for tag in "pqr"],
        "returns": [{"id": n, "reason": "size"} for n in range(0, 120, 4)],
        "rates": [
            {"day": _DAY + timedelta(n), "at": datetime(2025, 1, 1 + n), "rate": 1.0 + n} for n in range(10)
        ],
        "zones": [{"zip": f"{n:05}", "number": n, "zone": f"z{n}"} for n in range(5)],
        "vips": [{"customer": n, "level": n} for n in (1, 2, 3)],
        # Four customers have a second, later row.
        "history": [
            *({**each, "since": 0, "until": 5 if each["customer"] < 4 else 99} for each in customers),
            *({**each, "segment": "z", "since": 5, "until": 99} for each in customers[:4]),
        ],
        "some_customers": customers[4:],
        "dirty": [
            {
                **each,
                "customer": None if each["id"] % 10 == 0 else each["customer"],
                "email": each["email"].upper() if each["id"] % 8 == 0 else each["email"],
                "zip": f"{each['zip']} " if each["id"] % 6 == 0 else each["zip"],
                "status": None if each["id"] % 12 == 0 else each["status"],
                "price": "1,200" if each["id"] % 15 == 0 else each["price"],
                "note": "01/02/2025" if each["id"] % 20 == 0 else each["note"],
                "spare": " " if each["id"] % 2 else "1",
            }
            for each in orders
        ],
    }


ROWS = _tables()


def shop_frames(pl):
    """A LazyFrame of this engine for each table."""
    return {
        name: pl.LazyFrame({key: [row[key] for row in rows] for key in rows[0]})
        for name, rows in ROWS.items()
    }
