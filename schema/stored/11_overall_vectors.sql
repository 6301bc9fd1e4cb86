-- Inputs: stored_standings
-- Each measure's values across the datasets, for the contestants that have all of them.
create or replace temp table overall_vectors as
with complete as (
    select
        experiment,
        measure,
        method,
        py_packed(list(standing order by dataset)) as standings,
        py_packed(list(score order by dataset)) as scores,
    from stored_standings
    where experiment = $experiment
    group by experiment, measure, method
    having count(*) > 1 and count(*) = (
        select count(distinct dataset) from stored_standings where experiment = $experiment
    )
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
