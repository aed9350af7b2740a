"""The logical plan: what a query computes, as immutable nodes with bound expressions."""
