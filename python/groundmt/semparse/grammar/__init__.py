"""The grammar method: a typed synchronous grammar, for the chart decoder."""
