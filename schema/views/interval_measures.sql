-- One row per dataset, method and level: how good its ranges are, over all repeats.
--
-- n: How many projects have a range.
-- coverage: The share of actual efforts that lie in their range; it should be near the level.
-- relative_width: The median of high less low, over the actual effort.
-- interval_score: The mean of the width plus 2 / (1 - level) times any miss; lower is better.
-- unranged: The share of its estimates that have no range, and are not counted here.
with tested as (
    select experiment, dataset, count(fold) as estimates,
    from splits
    group by experiment, dataset
)

select
    experiment,
    dataset,
    method,
    level,
    count(distinct project) as n,
    count_if(covered) / count(*) as coverage,
    median((high - low) / actual) as relative_width,
    mean_error(high - low + 2 / (1 - level) * greatest(low - actual, actual - high, 0))
        as interval_score,
    1 - count(*) / estimates as unranged,
    optimistic,
from intervals
inner join tested using (experiment, dataset)
group by experiment, dataset, method, level, estimates, optimistic
