select abs(i), abs(d), abs(x), sign(i), sign(d), sign(odd), floor(d), ceil(d), floor(x), ceiling(x), floor(i), trunc(d)
    from t;
select round(d), round(d, 1), round(d, 3), round(e, -1), round(x), round(x, 2), round(f), round(i, -1), round(odd, 2)
    from t;
select round(x, k), trunc(x, 1), round(i / 3, 2), mod(i, 4), power(i, 2), sqrt(id), exp(x), ln(id), log(id), log(2, id)
    from t;
select log2(id), cbrt(i), pi(), sin(x), atan2(x, i), degrees(x), isnan(odd), isinf(odd), isfinite(odd), gcd(id, 6)
    from t;
