"""Dependence analysis: in which iterations of a nest two references touch the same bytes.

    for (i = 1; i < m; i++)                        The store reaches the load at a distance of
      for (j = 0; j < n - 1; j++)                  (1, -1), provided that the columns which
        a[i * n + j] = a[(i - 1) * n + j + 1];     the nest touches fit in a row of n.

Bounds and addresses are `polynomials` in counters and symbols, so the analysis knows nothing of the
IR. `assumptions` collects what only a check at run time can show, `arrays` splits addresses into
subscripts and pairs up the arrays that must not overlap, and `distances` solves for the counters
with the help of `inequalities`.
"""
