select upper(s), lower(s), length(s), strlen(s), reverse(g), trim(s), ltrim(s), rtrim(s, 'd '), trim(BOTH 'a' FROM s)
    from t;
select substring(s, 2, 3), substring(s FROM 2), substr(s, 0, 2), substr(s, -3), substr(s, -3, 2), substr(s, 3, -2)
    from t;
select substr(s, k, i), substr(s, i), left(s, 2), left(s, -2), right(s, 2), right(s, -2), right(s, i), s[2] AS p
    from t;
select concat(s, i, NULL), concat_ws('-', g, c, i), replace(s, 'l', 'L'), replace(s, '', 'x'), repeat(g, k)
    from t;
select lpad(s, 6, '*-'), rpad(s, 6, '.'), strpos(s, 'W'), position('l' IN s) AS p, instr(s, g), translate(s, 'lo', '1')
    from t;
select contains(s, 'l'), starts_with(s, 'a'), ends_with(s, 'c'), split_part(s, ',', 2), split_part(s, ',', -1)
    from t;
select string_split(s, ','), string_split(s, ',')[2] AS p, len(string_split(s, ',')), list_contains(split(s, ','), 'b')
    from t;
select ascii(s), unicode(s), chr(k + 64), md5(s), sha256(g), array_to_string(string_split(s, ','), '+')
    from t;
select regexp_matches(s, 'w', 'i'), regexp_full_match(s, '.\d+.'), regexp_extract(s, '\d+'), regexp_extract(s, '(a),(b)', 2)
    from t;
select regexp_replace(s, 'l', '_'), regexp_replace(s, '(l+)', '<\1>', 'g'), regexp_replace(s, '(\w),(\w)', '\2\1')
    from t;
select printf('%5.1f%% of %s: %03d', x, g, i), format('{} has {:,} at {:.2f}', g, id * 1000, d) from t;
select strip_accents(s), regexp_split_to_array(s, '[, ]+'), position('l' in s), lcm(i, k) from t;
select 'ΟΔΟΣ' ILIKE '%ΟΣ' AS a, 'İ' ILIKE 'İ' AS b, regexp_matches(s, 'H', 'ic') AS c from t;
select string_split(s, g), string_split(s, ''), trim(chr(160) || s || chr(12288)) AS a, s ~* 'WÖ' AS b from t;
