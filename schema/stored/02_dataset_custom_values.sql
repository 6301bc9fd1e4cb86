-- Inputs: errors
-- One custom measure. It is stored, from rows in a fixed order, so that any aggregate gives the
-- same bits every time and in every client.
create or replace temp table ordered_errors as
from errors
where experiment = $experiment and dataset in $datasets and method in $methods
order by dataset, method, repeat, project;

insert into stored_custom_values
select
    experiment,
    dataset,
    method,
    repeat,
    $custom,
    (
        {expression}
    )::double,
from ordered_errors as errors
group by experiment, dataset, method, repeat
