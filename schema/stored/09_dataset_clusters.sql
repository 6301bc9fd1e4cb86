-- Inputs: method_sets, vectors, experiments
-- Scott-Knott groups within each set of methods, on errors under the set's own Box-Cox transform.
insert into stored_clusters
with grouped as materialized (
    select
        experiment,
        dataset,
        method_set,
        list(method order by method) as methods,
        py_scott_knott_groups(list(ae order by method), alpha, design) as found,
    from method_sets
    inner join vectors using (experiment, dataset, method)
    inner join experiments using (experiment)
    group by experiment, dataset, method_set, alpha, design
)

select
    experiment,
    dataset,
    method_set,
    unnest(methods),
    unnest(found.clusters),
    unnest(found.means),
    found.exponent,
    found.shift,
from grouped
