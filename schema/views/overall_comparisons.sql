-- One row per measure and ordered pair of overall_friedman's methods: a signed-rank test on their
-- values across the datasets. Prefer sa to mae here, as the datasets' units differ.
--
-- p_value: The p-value, after Holm's correction over the measure's pairs.
-- p_unadjusted: The p-value before it.
-- outcome: For the method: tie if p_value >= alpha, else win or loss by the signed ranks.
-- rank_difference: The method's mean rank less the rival's; negative when the method is better.
-- nemenyi_differs: The mean ranks are further apart than Nemenyi's critical difference.
with pairs as (
    select experiment, measure, method, rival, p_unadjusted, p_adjusted, worse,
    from stored_overall_pairs
    union all
    select experiment, measure, rival, method, p_unadjusted, p_adjusted, -worse,
    from stored_overall_pairs
),

rivals as (
    select experiment, measure, method as rival, mean_rank as rival_rank,
    from overall_ranks
)

select
    experiment,
    measure,
    method,
    rival,
    p_adjusted as p_value,
    p_unadjusted,
    case when p_adjusted >= alpha then 'tie' when worse < 0 then 'win' else 'loss' end as outcome,
    mean_rank - rival_rank as rank_difference,
    abs(rank_difference) > critical_difference as nemenyi_differs,
    overall_ranks.optimistic,
from pairs
inner join overall_ranks using (experiment, measure, method)
inner join rivals using (experiment, measure, rival)
inner join overall_friedman using (experiment, measure)
inner join experiments using (experiment)
