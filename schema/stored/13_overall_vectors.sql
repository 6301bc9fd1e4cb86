-- Inputs: stored_standings
-- Each measure's values across the datasets, for the contestants that have all of them.
create or replace temp table overall_vectors as
with complete as (
    select
        experiment,
        measure,
        method,
        count(*) as datasets,
        mean_of(value) as mean_value,
        significant(mean_of(score)) as mean_score,
        py_packed(list(standing order by dataset)) as standings,
        py_packed(list(score order by dataset)) as scores,
    from stored_standings
    where experiment = $experiment
    group by experiment, measure, method
    having count(*) > 1 and count(*) = (
        select count(distinct dataset) from stored_standings where experiment = $experiment
    )
),

merged as materialized (
    select
        experiment,
        measure,
        datasets,
        list(method order by method) as methods,
        list(mean_value order by method) as mean_values,
        list(mean_score order by method) as mean_scores,
        py_without_noise(list(standings order by method)) as standings,
        py_without_noise(list(scores order by method)) as scores,
    from complete
    group by experiment, measure, datasets
    having count(*) > 1
)

select
    experiment,
    measure,
    datasets,
    generate_subscripts(methods, 1) as place,
    unnest(methods) as method,
    unnest(mean_values) as mean_value,
    unnest(mean_scores) as mean_score,
    unnest(standings) as standings,
    unnest(scores) as scores,
from merged
