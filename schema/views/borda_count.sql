-- The Borda count within each set of `entries` (experiment, dataset, method_set, method).
create or replace macro borda_ballots(entries) as table
select
    experiment,
    dataset,
    method_set,
    method,
    measure,
    standing,
    measure_values.optimistic,
    -- A point for each method behind, and half a point for each one level.
    (rank() over worst_first + count(*) over worst_first) / 2 - 1 as ballot,
from query_table(entries)
inner join measure_values using (experiment, dataset, method)
inner join measure_definitions using (experiment, measure)
where in_borda
window worst_first as (
    partition by experiment, dataset, method_set, measure order by standing desc
);

create or replace macro borda_count(entries) as table
select
    experiment,
    dataset,
    method_set,
    method,
    sum(ballot) as points,
    rank() over (
        partition by experiment, dataset, method_set
        order by sum(ballot) desc, min(standing) filter (where measure = 'mae')
    ) as position,
    optimistic,
from borda_ballots(entries)
group by experiment, dataset, method_set, method, optimistic;
