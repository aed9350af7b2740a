"""`Expr.dt`."""

from morselflow.api.namespaces.base import Namespace, method_for
from morselflow.expressions.ops.temporal import DatePart


class DateTimeNamespace(Namespace):
    year, iso_year = method_for(DatePart("year")), method_for(DatePart("iso_year"))
    quarter, month = method_for(DatePart("quarter")), method_for(DatePart("month"))
    week, weekday = method_for(DatePart("week")), method_for(DatePart("weekday"))
    day, ordinal_day = method_for(DatePart("day")), method_for(DatePart("ordinal_day"))
    is_leap_year = method_for(DatePart("is_leap_year"))
    hour, minute = method_for(DatePart("hour")), method_for(DatePart("minute"))
    second, millisecond = method_for(DatePart("second")), method_for(DatePart("millisecond"))
    microsecond, nanosecond = method_for(DatePart("microsecond")), method_for(DatePart("nanosecond"))
