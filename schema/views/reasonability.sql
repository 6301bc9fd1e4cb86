-- One row per dataset and contestant: whether it does better than guessing.
--
-- reasonable: Its SA is above sa_5pct, and its delta above 0.8.
select
    experiment,
    dataset,
    method,
    kind,
    sa,
    sa_5pct,
    delta,
    coalesce(significant(sa) > significant(sa_5pct) and significant(delta) > 0.8, false)
        as reasonable,
    measures.optimistic,
from measures
inner join guessing using (experiment, dataset)
inner join methods using (experiment, method)
where contestant
