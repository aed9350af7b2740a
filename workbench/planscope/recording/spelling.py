"""An expression as text, in the style of Polars' API."""

import json

from planscope.recording.expressions import (
    Call,
    Choice,
    Column,
    Expression,
    Literal,
    Over,
    PythonCall,
    Redacted,
    Values,
)


def spelt(expression: Expression, prefix: str = "") -> str:
    """Such as `col("price").round(decimals=2)`. With `prefix="pl."`, the functions get the module's name."""

    def listed(parts: list[Expression]) -> list[str]:
        return [spelt(part, prefix) for part in parts]

    def receiver(part: Expression) -> str:
        """A method binds more tightly than `~` and `-`."""
        is_prefixed = isinstance(part, Call) and part.form == "operator" and len(part.args) == 1
        return f"({spelt(part, prefix)})" if is_prefixed else spelt(part, prefix)

    match expression:
        case Column(name=name):
            return f"{prefix}col({quoted(name)})"
        case Literal(value=str(text), is_text=True):
            return quoted(text)
        case Literal(value=value):
            return "null" if value is None else str(value)
        case Choice(value=str(dtype)) if dtype[:1].isupper():
            return f"{prefix}{dtype}"
        case Choice(value=choice):
            return repr(choice)
        case Values(count=count):
            return "[values]" if count is None else f"[{count:,} {'value' if count == 1 else 'values'}]"
        case Call(form="method", args=[first, *others]):
            return _call(expression, [receiver(first), *listed(others)], prefix)
        case Call():
            return _call(expression, listed(expression.args), prefix)
        case PythonCall(method=method, name=name, args=args):
            return f"{', '.join(map(receiver, args))}.{method or 'python_udf'}({name or ''})"
        case Over(value=inner, partition_by=keys, order_by=order):
            ordered = [f"order_by=[{', '.join(listed(order))}]"] if order else []
            return f"{receiver(inner)}.over({', '.join([*listed(keys), *ordered])})"
        case Redacted():
            return "?"
    return "…"


def brief(expression: Expression) -> str:
    """A bare column by its name, and anything else in full."""
    return expression.name if isinstance(expression, Column) else spelt(expression)


def quoted(text: str) -> str:
    """The text as a string in Python."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


def _call(call: Call, args: list[str], prefix: str) -> str:
    if call.form == "operator":
        return f"{call.function}{args[0]}" if len(args) == 1 else f"({f' {call.function} '.join(args)})"
    if call.form == "list":
        return f"[{', '.join(args)}]"
    options = ["..."]
    if call.options is not None:
        options = [f"{name}={spelt(value, prefix)}" for name, value in call.options.items()]
    if call.form == "function" or not args:
        return f"{prefix}{call.function}({', '.join([*args, *options])})"
    return f"{args[0]}.{call.function}({', '.join([*args[1:], *options])})"
