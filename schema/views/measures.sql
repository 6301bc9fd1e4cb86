-- One row per dataset and finished method: each measure, computed per repeat and then averaged.
--
-- n: How many projects were estimated in each repeat.
-- nonpositive: How many estimates, over all repeats, are zero or negative.
select
    experiment,
    dataset,
    method,
    max(n) as n,
    {averages},
    sum(nonpositive)::bigint as nonpositive,
    count(*) as repeats,
    any_value(contestant) as contestant,
    any_value(optimistic) as optimistic,
from repeat_measures
group by experiment, dataset, method
