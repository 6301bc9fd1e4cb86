-- Inputs: stored_guessing, vectors, experiments, box_cox
-- What else is known of each contestant: its effect size groups, SA interval and normality.
insert into stored_profiles
with guessed as (
    select experiment, dataset, unnest(projects) as project, unnest(project_errors) as ae,
    from stored_guessing
    where experiment = $experiment and dataset in $datasets
),

-- Under a shuffled hold-out, each repeat tests other projects.
per_project as (
    select experiment, dataset, project, mean_of(ae) as ae, count(*) as times_tested,
    from guessed
    group by experiment, dataset, project
),

guesses as (
    select
        experiment,
        dataset,
        list(ae order by project) as guesses,
        list(times_tested order by project) as times_tested,
    from per_project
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
        py_error_ratios(errors, guesses, times_tested, alpha, seed) as ratios,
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
