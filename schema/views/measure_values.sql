-- One row per dataset, contestant and measure: the long form of measures, with ranks.
--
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

-- The size of an error in the unit of effort, and of a relative one, beside which noise is small.
scales as (
    select experiment, dataset, mean_of(actual) as effort, 1 as ratio,
    from projects
    group by experiment, dataset
),

standings as (
    select
        experiment,
        dataset,
        method,
        measure,
        value,
        case
            when custom or value is null then standing_of(value, better)
            when ranked_as_mae then standing_of(beyond_noise(mae, effort), 'lower')
            when vector = 'ae' then standing_of(beyond_noise(value, effort), better)
            else standing_of(beyond_noise(value, ratio), better)
        end as standing,
        long.optimistic,
    from long
    inner join measure_definitions using (experiment, measure)
    left join scales using (experiment, dataset)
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
