-- One row per dataset and ensemble: those that beat guessing are grouped by Scott-Knott, and the
-- best group is ranked by Borda count.
--
-- cluster: Its group among the reasonable ensembles, 1 being best; null if it is not reasonable.
-- points: Its Borda points within the best group; null outside it.
-- position: Its place within the best group; null outside it.
with grouped as (
    select experiment, dataset, method_set, method, cluster,
    from stored_clusters
    where method_set = 'ensembles'
),

finalists as (
    select experiment, dataset, method_set, method,
    from grouped
    where cluster = 1
)

select
    experiment,
    dataset,
    method,
    sa,
    delta,
    reasonable,
    cluster,
    points,
    position,
    reasonability.optimistic,
from reasonability
inner join stored_signatures using (experiment, dataset)
left join grouped using (experiment, dataset, method)
left join borda_count('finalists') using (experiment, dataset, method)
where kind = 'ensemble' and part = 'dataset'
