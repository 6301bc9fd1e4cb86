-- Scott-Knott groups within each pool, on errors under the pool's own Box-Cox transform.
insert into stored_clusters
with grouped as materialized (
    select
        experiment,
        dataset,
        pool,
        list(method order by method) as methods,
        py_clusters(list(ae order by method), alpha, design) as found,
    from pools
    inner join vectors using (experiment, dataset, method)
    inner join experiments using (experiment)
    group by experiment, dataset, pool, alpha, design
)

select
    experiment,
    dataset,
    pool,
    unnest(methods),
    unnest(found.clusters),
    unnest(found.means),
    found.exponent,
    found.shift,
from grouped
