-- One row per dataset, measure and rival of the experiment's control: a two-sided Wilcoxon test,
-- corrected over these rivals only. A row without a dataset tests the measure across the datasets.
--
-- dataset: The dataset's name; null for the test across datasets, which also has a row for sa.
-- method: The control.
-- value: The control's value of the measure; across datasets, its mean.
-- p_value: The p-value before correction.
-- adjusted_p: After Holm's correction, or Benjamini and Hochberg's if the experiment says bh.
-- a12: The chance that an error (or value) of the control is worse than one of the rival.
-- a12_low: The lower end of its interval, at the level 1 - alpha.
-- a12_high: The upper end.
-- outcome: For the control: tie, unless adjusted_p < alpha and the ranks agree with the values.
-- n: How many projects, or datasets, were paired.
with per_dataset as (
    select
        experiment,
        dataset,
        measure,
        rival,
        own.method,
        own.value,
        other.value as rival_value,
        n,
        found,
        outcome_of(
            found.adjusted_p, alpha, found.worse, own.standing, other.standing, direction
        ) as outcome,
        alpha,
        datasets.optimistic,
    from stored_control_tests
    inner join experiments using (experiment)
    inner join datasets using (experiment, dataset)
    inner join measure_definitions using (experiment, vector)
    inner join stored_standings as own using (experiment, dataset, measure)
    inner join stored_standings as other using (experiment, dataset, measure)
    where in_contests and own.method = control and other.method = rival
),

across as (
    select
        experiment,
        null as dataset,
        measure,
        rival,
        own.method,
        own.mean_value,
        other.mean_value,
        n,
        found,
        overall_outcome_of(
            found.adjusted_p, alpha, found.worse, own.mean_score, other.mean_score, direction
        ) as outcome,
        alpha,
        optimistic,
    from stored_overall_control_tests
    inner join experiments using (experiment)
    inner join measure_definitions using (experiment, measure)
    inner join stored_overall_pairs as own using (experiment, measure)
    inner join stored_overall_pairs as other using (experiment, measure)
    where (in_contests or measure = 'sa') and own.method = control and other.method = rival
)

select
    experiment,
    dataset,
    measure,
    rival,
    method,
    value,
    rival_value,
    found.p_value,
    found.adjusted_p,
    found.a12,
    found.a12_low,
    found.a12_high,
    magnitude_of(2 * found.a12 - 1) as magnitude,
    outcome,
    n,
    found.least_p,
    found.least_p < alpha as can_differ,
    optimistic,
from (from per_dataset union all from across)
