"""Print the tables of docs/replication.md from a database that holds the three Hosni studies.

python -m benchmarks.replication effort.duckdb
"""

import sys

from effortdb.reports import render_rows
from effortdb.schema import query

FAMILIES = """
with families as (
    select *, case method[:2] when 'HT' then 'ENF' when 'OD' then 'E0F' else 'E1F' end as family
    from ensemble_comparison
    where experiment in ('hosni', 'hosni-published')
)
"""
QUERIES = {
    "Table 2": """
        select dataset, method[:-4] as filter, string_agg(value, ', ' order by value) as features
        from selections
        where experiment = 'hosni-published' and kind = 'feature' and method like '%_Knn'
        group by all order by all
    """,
    "Table 3": """
        select dataset, string_agg(value, ', ' order by regexp_replace(value, '^(CFS|LC|R)', ''))
            as members
        from selections
        where experiment = 'hosni-published' and method = 'HTAV'
        group by all order by all
    """,
    "Not reasonable": """
        select experiment, dataset, method, sa, sa_5pct, delta
        from reasonability
        where experiment in ('hosni', 'hosni-published') and not reasonable
        order by all
    """,
    "Groups among a learner's three variants": """
        with variants as (
            select dataset, regexp_replace(method, '^(CFS|LC|R)', '') as learner,
                list(ae order by project) as errors
            from errors join reasonability using (experiment, dataset, method)
            where experiment = 'hosni-published' and kind = 'tuned' and reasonable
                and regexp_matches(method, '^(CFS|LC|R)')
            group by dataset, method
        )
        select dataset, learner,
            list_max(scott_knott(list(errors), design := 'oneway', box_cox := true)) as groups
        from variants group by dataset, learner having groups > 1 order by all
    """,
    "The ensembles compared": FAMILIES
    + """
        select experiment, dataset,
            max(sa) filter (family = 'ENF') as ENF,
            max(sa) filter (family = 'E0F') as E0F,
            max(sa) filter (family = 'E1F') as E1F,
            array_to_string(list(method order by sa desc, method)[:2], ', ') as "highest SA",
            arg_min(method, (sa, method)) as "lowest SA",
            max(cluster) as groups,
            string_agg(method, ', ' order by method) filter (cluster > 1) as "outside the best",
            string_agg(method, ' ' order by position) filter (position > 0) as "by Borda count"
        from families group by all order by experiment desc, dataset
    """,
    "ENF against the ensembles with the same combiner": FAMILIES
    + """
        select c.experiment, family as rivals,
            count(*) filter (outcome = 'win') as wins,
            count(*) filter (outcome = 'tie') as ties,
            count(*) filter (outcome = 'loss') as losses
        from comparisons as c
        join families as f
            on (c.experiment, c.dataset, c.rival) = (f.experiment, f.dataset, f.method)
        where c.method like 'HT__' and c.method[-2:] = c.rival[-2:] and measure = 'mae'
        group by all order by c.experiment desc, rivals
    """,
    "Means over datasets": FAMILIES
    + """
        select experiment, family, avg(sa) as "mean SA",
            avg(position) as "mean position",
            count(*) filter (position = 1) as firsts
        from families group by all order by experiment desc, family
    """,
    "Optimism in SA": """
        select dataset, avg(gap) as gap, avg(columns_effect) as columns,
            avg(protocol_effect) as protocol,
            avg(protocol_effect) filter (method like 'HT__') as ENF,
            avg(protocol_effect) filter (method like 'OD__') as E0F,
            avg(protocol_effect) filter (regexp_matches(method, '^(CFS|LC|R)(AV|ME|IR)$')) as E1F,
            avg(protocol_effect) filter (not regexp_matches(method, '(AV|ME|IR)$')) as single
        from optimism
        where experiment = 'hosni-published' and reference = 'hosni'
        group by rollup (dataset) order by dataset
    """,
}

if __name__ == "__main__":
    for title, text in QUERIES.items():
        print(f"\n{title}\n\n{render_rows(query(text, sys.argv[1]), 'markdown', precision=3)}")
