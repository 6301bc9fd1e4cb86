-- One row per measure and ordered pair of overall_friedman's methods: a signed-rank test on their
-- values across the datasets. Prefer sa to mae here, as the datasets' units differ.
--
-- p_value: The p-value, corrected over the measure's pairs: by Holm unless the experiment says bh.
-- p_unadjusted: The p-value before that.
-- outcome: For the method: tie, unless p_value < alpha and the ranks agree with the means.
-- rank_difference: The method's mean rank less the rival's; negative when the method is better.
-- nemenyi_differs: The mean ranks are further apart than Nemenyi's critical difference.
-- datasets: Across how many datasets.
with one_way as not materialized (
    select
        experiment,
        measure,
        least_p,
        place,
        place + generate_subscripts(worse, 1) as rival_place,
        unnest(p_adjusted) as p_value,
        unnest(p_unadjusted) as p_unadjusted,
        unnest(worse) as worse,
    from stored_overall_pairs
),

pairs as (
    from one_way
    union all
    select * replace (rival_place as place, place as rival_place, -worse as worse),
    from one_way
),

entries as (
    select experiment, measure, place, method, mean_score, mean_rank,
    from stored_overall_pairs
    inner join overall_ranks using (experiment, measure, method)
),

rivals (experiment, measure, rival_place, rival, rival_score, rival_rank) as (from entries)

select
    experiment,
    measure,
    method,
    rival,
    pairs.p_value,
    p_unadjusted,
    overall_outcome_of(pairs.p_value, alpha, worse, mean_score, rival_score, direction) as outcome,
    mean_rank - rival_rank as rank_difference,
    abs(rank_difference) > critical_difference as nemenyi_differs,
    optimistic,
    blocks as datasets,
    least_p,
    least_p < alpha as can_differ,
from pairs
inner join entries using (experiment, measure, place)
inner join rivals using (experiment, measure, rival_place)
inner join overall_friedman using (experiment, measure)
inner join experiments using (experiment)
