-- Inputs: overall_vectors, experiments
-- Bayesian signed-rank tests on SA. Each takes thousands of samples, so beyond 30 methods only one
-- meets all the others: the control or, without one, the method of the highest mean SA.
insert into stored_overall_bayesian_tests
with entries as (
    select
        experiment,
        datasets,
        method,
        scores,
        count(*) over () <= 30
        or row_number() over (order by method = control desc, mean_score, method) = 1
            as meets_all,
    from overall_vectors
    inner join experiments using (experiment)
    where measure = 'sa'
),

tested as materialized (
    select
        own.experiment,
        own.datasets,
        list(own.method order by own.method, rival.method) as methods,
        list(rival.method order by own.method, rival.method) as rivals,
        py_bayesian_tests(
            list(own.scores order by own.method, rival.method),
            list(rival.scores order by own.method, rival.method),
            rope,
            seed
        ) as tests,
    from entries as own
    inner join entries as rival on own.method < rival.method and (own.meets_all or rival.meets_all)
    inner join experiments on experiments.experiment = own.experiment
    group by own.experiment, own.datasets, rope, seed
)

select experiment, unnest(methods), unnest(rivals), datasets, unnest(tests),
from tested
