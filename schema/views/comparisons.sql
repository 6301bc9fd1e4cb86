-- One row per dataset, measure and ordered pair of contestants: a two-sided Wilcoxon test on their
-- per-project errors, and who won.
--
-- p_value: The test's p-value, after the experiment's correction if it has one.
-- cliffs_delta: From -1 to 1; negative when the method's errors are lower than the rival's.
-- outcome: For the method: tie, unless p_value < alpha and the ranks agree with the values.
-- p_unadjusted: The p-value before any correction.
with one_way as not materialized (
    select
        experiment,
        dataset,
        vector,
        projects,
        least_p,
        place,
        place + generate_subscripts(worse, 1) as rival_place,
        unnest(coalesce(p_adjusted, p_unadjusted)) as p_value,
        unnest(p_unadjusted) as p_unadjusted,
        unnest(dominance) as dominance,
        unnest(worse) as worse,
    from stored_pairs
),

pairs as (
    from one_way
    union all
    select * replace (
        rival_place as place, place as rival_place, -dominance as dominance, -worse as worse
    ),
    from one_way
),

rivals as (
    select
        experiment,
        dataset,
        measure,
        place as rival_place,
        method as rival,
        value as rival_value,
        standing as rival_standing,
    from stored_standings
)

select
    experiment,
    dataset,
    measure,
    method,
    rival,
    p_value,
    dominance / (projects * projects) as cliffs_delta,
    outcome_of(p_value, alpha, worse, standing, rival_standing, direction) as outcome,
    (cliffs_delta + 1) / 2 as a12,
    magnitude_of(cliffs_delta) as magnitude,
    p_unadjusted,
    value,
    rival_value,
    datasets.optimistic,
    least_p,
    least_p < alpha as can_differ,
from pairs
inner join measure_definitions using (experiment, vector)
inner join stored_standings using (experiment, dataset, measure, place)
inner join rivals using (experiment, dataset, measure, rival_place)
inner join experiments using (experiment)
inner join datasets using (experiment, dataset)
where in_contests
