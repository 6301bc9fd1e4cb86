-- One row per dataset, measure and ordered pair of contestants: a two-sided Wilcoxon test on their
-- per-project errors, and who won.
--
-- p_value: The test's p-value, after Holm's correction if the experiment asks for it.
-- cliffs_delta: From -1 to 1; negative when the method's errors are lower than the rival's.
-- outcome: For the method: tie if p_value >= alpha or the values are equal, else win or loss.
-- a12: The chance that an error of the method exceeds one of the rival, ties counting half.
-- magnitude: The size of Cliff's delta: negligible, small, medium or large.
-- p_unadjusted: The p-value before any correction.
-- value: The method's value of the measure.
-- rival_value: The rival's.
with pairs as (
    select experiment, dataset, vector, method, rival, p_unadjusted, p_adjusted, dominance, projects,
    from stored_pairs
    union all
    select experiment, dataset, vector, rival, method, p_unadjusted, p_adjusted, -dominance, projects,
    from stored_pairs
),

rivals as (
    select experiment, dataset, measure, method as rival, value as rival_value, standing,
    from measure_values
)

select
    experiment,
    dataset,
    measure,
    method,
    rival,
    coalesce(p_adjusted, p_unadjusted) as p_value,
    dominance / (projects * projects) as cliffs_delta,
    outcome_of(p_value, alpha, own.standing, rivals.standing) as outcome,
    (cliffs_delta + 1) / 2 as a12,
    case
        when abs(cliffs_delta) < 0.147 then 'negligible'
        when abs(cliffs_delta) < 0.33 then 'small'
        when abs(cliffs_delta) < 0.474 then 'medium'
        else 'large'
    end as magnitude,
    p_unadjusted,
    value,
    rival_value,
    own.optimistic,
from pairs
inner join measure_definitions using (experiment, vector)
inner join measure_values as own using (experiment, dataset, measure, method)
inner join rivals using (experiment, dataset, measure, rival)
inner join experiments using (experiment)
where in_contests
