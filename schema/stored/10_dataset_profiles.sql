-- Inputs: stored_guessing, vectors, experiments, box_cox
-- What else is known of each contestant: its effect size groups, SA interval and normality.
insert into stored_profiles
with guesses as (
    select experiment, dataset, list(project_errors order by repeat) as guesses,
    from stored_guessing
    where experiment = $experiment and dataset in $datasets
    group by experiment, dataset
),

gathered as (
    select
        experiment,
        dataset,
        list(method order by method) as methods,
        list(ae order by method) as errors,
    from vectors
    group by experiment, dataset
),

found as materialized (
    select
        experiment,
        dataset,
        methods,
        py_effect_size_groups(errors) as esd,
        py_error_ratios(errors, guesses, alpha, seed) as ratios,
        py_normality(errors, exponent, shift) as normality,
    from gathered
    inner join experiments using (experiment)
    inner join box_cox using (experiment, dataset)
    inner join guesses using (experiment, dataset)
)

select
    experiment,
    dataset,
    unnest(methods),
    unnest(esd.parametric),
    unnest(esd.nonparametric),
    accuracy(unnest(ratios.high), 1),
    accuracy(unnest(ratios.low), 1),
    unnest(normality),
from found
