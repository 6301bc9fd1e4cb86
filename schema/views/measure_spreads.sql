-- One row per dataset, contestant and measure: how the measure varies over the repeats.
--
-- mean: Its mean, as in measures.
-- sd: Its sample standard deviation; null for a single repeat, or if a value is huge or missing.
with long as (
    select
        experiment,
        dataset,
        method,
        unnest([{names}]) as measure,
        unnest([{values}]) as value,
        optimistic,
    from repeat_measures
    where contestant
),

-- Measured from the lowest value, equal values have a deviation of exactly zero.
shifted as (
    select *, value - min(value) over (partition by experiment, dataset, method, measure) as excess,
    from long
)

select
    experiment,
    dataset,
    method,
    measure,
    case when count(value) = count(*) then mean_of(value) end as mean,
    case when count_if(abs(value) < 1e150) = count(*) then sqrt(variance_of(excess)) end as sd,
    count(*) as repeats,
    optimistic,
from shifted
semi join measure_definitions using (experiment, measure)
group by experiment, dataset, method, measure, optimistic
