"""The audit: extra queries that count what each step of a query did to the rows.

It also runs in a job's own Python, which may have Polars alone. So it gives plain values, in the form of
`recording.audits`, and only `entry` imports morselflow or the recording's model.
"""
