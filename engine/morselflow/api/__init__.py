"""The lazy API, with Polars' names. It builds plans and computes nothing."""
