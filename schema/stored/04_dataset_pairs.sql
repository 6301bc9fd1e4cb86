-- Inputs: vectors, experiments
-- Wilcoxon tests of all pairs of a dataset's contestants under one error vector, in one call.
insert into stored_pairs
with tested as materialized (
    select
        experiment,
        dataset,
        list(method order by method) as methods,
        py_wilcoxon_pairs(list(struct_extract(vectors, $vector) order by method), test, correction = 'holm') as tests,
        projects,
    from vectors
    inner join experiments using (experiment)
    group by experiment, dataset, projects, test, correction
)

select
    experiment,
    dataset,
    $vector,
    unnest(firsts(methods)),
    unnest(seconds(methods)),
    unnest(tests.p_unadjusted),
    unnest(tests.p_adjusted),
    unnest(tests.dominance),
    projects,
from tested
