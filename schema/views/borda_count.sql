-- The Borda count within each set of `entries` (experiment, dataset, method_set, method).
create or replace macro borda_count(entries) as table
with ballots as (
    select
        experiment,
        dataset,
        method_set,
        method,
        measure,
        standing,
        measure_values.optimistic,
        -- A point for each method behind, and half a point for each one level.
        (
            rank() over (partition by experiment, dataset, method_set, measure order by standing desc)
            + count(*) over (partition by experiment, dataset, method_set, measure order by standing desc)
        ) / 2 - 1 as points,
    from query_table(entries)
    inner join measure_values using (experiment, dataset, method)
    inner join measure_definitions using (experiment, measure)
    where in_borda
),

totals as (
    select
        experiment,
        dataset,
        method_set,
        method,
        sum(points) as points,
        min(standing) filter (where measure = 'mae') as mae,
        any_value(optimistic) as optimistic,
    from ballots
    group by experiment, dataset, method_set, method
)

select
    experiment,
    dataset,
    method_set,
    method,
    points,
    rank() over (
        partition by experiment, dataset, method_set order by points desc, mae
    ) as position,
    optimistic,
from totals;
