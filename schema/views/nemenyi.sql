-- One row per dataset and ordered pair of contestants: Nemenyi's test on their mean ranks.
--
-- rank_difference: The method's mean rank less the rival's; negative when the method is better.
-- differs: The mean ranks are further apart than the critical difference.
with rivals as (
    select experiment, dataset, method as rival, mean_rank as rival_rank,
    from friedman_ranks
)

select
    experiment,
    dataset,
    method,
    rival,
    mean_rank - rival_rank as rank_difference,
    critical_difference,
    abs(rank_difference) > critical_difference as differs,
    friedman.optimistic,
from friedman_ranks
inner join rivals using (experiment, dataset)
inner join friedman using (experiment, dataset)
where method <> rival
