-- One row per dataset, contestant and measure: the long form of measures, with ranks.
--
-- value: The measure's value.
-- standing: What is ranked: rounded, lower is better, and infinite for a value that is not finite.
-- rank: The rank on this dataset, from 1; tied methods share the average.
-- position: The same, but tied methods share the best.
-- is_best: No method has a better value, and this one is finite.
with long as (
    select
        experiment,
        dataset,
        method,
        unnest([{names}]) as measure,
        unnest([{values}]) as value,
        mae,
        optimistic,
    from measures
    where contestant
),

standings as (
    select
        experiment,
        dataset,
        method,
        measure,
        value,
        case
            when ranked_as_mae and value is not null then standing_of(mae, 'lower')
            else standing_of(value, better)
        end as standing,
        long.optimistic,
    from long
    inner join measure_definitions using (experiment, measure)
)

select
    experiment,
    dataset,
    method,
    measure,
    value,
    standing,
    (rank() over contest + count(*) over contest) / 2 as rank,
    rank() over contest as position,
    position = 1 and isfinite(standing) as is_best,
    optimistic,
from standings
window contest as (partition by experiment, dataset, measure order by standing)
