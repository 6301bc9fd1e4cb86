-- Inputs: errors
-- One custom measure. It is stored, from rows in a fixed order, so that any aggregate gives the
-- same bits every time and in every client.
create or replace temp table ordered_errors as
from errors
where experiment = $experiment and dataset in $datasets and method in $methods
order by dataset, method, repeat, project;

insert into stored_custom_values
with per_repeat as (
    select
        experiment,
        dataset,
        method,
        (
            {expression}
        )::double as value,
    from ordered_errors as errors
    group by experiment, dataset, method, repeat
)

select
    experiment,
    dataset,
    method,
    $measure,
    case when count(value) = count(*) then mean_of(value) end,
from per_repeat
group by experiment, dataset, method
