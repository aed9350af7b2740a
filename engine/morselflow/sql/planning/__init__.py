"""From bound clauses to logical nodes: join order, subqueries, grouping sets and set operations."""
