-- Two experiments side by side: for each dataset and contestant that they share by name, a paired
-- test of absolute errors on the projects that both tested, under the first one's options. It calls
-- py_paired_tests in udfs/functions.py, so it needs Python.
create or replace macro experiment_comparisons(first_experiment, second_experiment) as table
with here as (
    select experiment, dataset, method, project, ae, optimistic,
    from project_errors
    inner join methods using (experiment, method)
    where experiment = first_experiment and kind <> 'candidate'
),

there as (
    select
        experiment as reference,
        dataset,
        method,
        project,
        ae as reference_ae,
        optimistic as reference_optimistic,
    from project_errors
    inner join methods using (experiment, method)
    where experiment = second_experiment and kind <> 'candidate'
),

-- Where a project's number stands for two efforts or ids, the datasets share no more than a name.
unlike as (
    select dataset,
    from projects
    where experiment in (first_experiment, second_experiment)
    group by dataset, project
    having significant(min(actual)) <> significant(max(actual)) or min(label) <> max(label)
),

paired as (
    select
        experiment,
        reference,
        dataset,
        method,
        optimistic,
        reference_optimistic,
        count(*) as projects,
        mean_error(ae) as mae,
        mean_error(reference_ae) as reference_mae,
        list(ae order by project) as errors,
        list(reference_ae order by project) as reference_errors,
    from here
    inner join there using (dataset, method, project)
    anti join unlike using (dataset)
    group by experiment, reference, dataset, method, optimistic, reference_optimistic
),

tested as materialized (
    select
        dataset,
        list(method order by method) as names,
        paired_tests(
            list(errors order by method),
            list(reference_errors order by method),
            test,
            correction,
            alpha
        ) as tests,
    from paired
    inner join experiments using (experiment)
    group by dataset, test, correction, alpha
),

per_method as (
    select dataset, unnest(names) as method, unnest(tests) as found,
    from tested
)

select
    experiment,
    reference,
    dataset,
    method,
    projects,
    mae,
    reference_mae,
    found.adjusted_p as p_value,
    found.p_value as p_unadjusted,
    found.a12,
    found.a12_low,
    found.a12_high,
    magnitude_of(2 * found.a12 - 1) as magnitude,
    outcome_of(
        p_value, alpha, found.worse, significant(mae), significant(reference_mae), direction
    ) as outcome,
    found.least_p,
    found.least_p < alpha as can_differ,
    optimistic,
    reference_optimistic,
from paired
inner join per_method using (dataset, method)
inner join experiments using (experiment)
