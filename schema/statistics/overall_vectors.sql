-- Each measure's values across the datasets, for the contestants that have all of them.
create or replace temp table overall_vectors as
with complete as (
    select
        experiment,
        measure,
        method,
        py_packed(list(standing order by dataset)) as standings,
        -- SA ranks as MAE does within a dataset, but its differences are its own.
        py_packed(list(standing_of(value, better) order by dataset)) as scores,
    from measure_values
    inner join measure_definitions using (experiment, measure)
    where experiment = $experiment
    group by experiment, measure, method
    having count(*) = $datasets
)

select
    experiment,
    measure,
    list(method order by method) as methods,
    list(standings order by method) as standings,
    list(scores order by method) as scores,
from complete
group by experiment, measure
having count(*) > 1
